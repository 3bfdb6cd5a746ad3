//! The headers that a C or C++ file includes.

use std::sync::Arc;

use bstr::ByteSlice;

use super::project::Project;
use crate::commit::ObjectId;
use crate::source::Fact;

/// As they are written, between quotes or angle brackets.
pub fn includes_of(project: &Project, blob: ObjectId) -> Fact<Arc<[String]>> {
    if let Some(includes) = project.cache.includes.get(&blob) {
        return Ok(includes);
    }
    let includes: Arc<[String]> = scan(&project.tree.content(blob)?).into();
    let bytes = includes.iter().map(|include| include.len() + 32).sum();
    project.cache.includes.put(blob, includes.clone(), bytes);
    Ok(includes)
}

fn scan(source: &[u8]) -> Vec<String> {
    let source = source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source);
    let mut includes = Vec::new();
    for hash in memchr::memchr_iter(b'#', source) {
        let before = source[..hash].trim_end_with(|c| c == ' ' || c == '\t');
        if before.is_empty() || before.ends_with(b"\n") {
            includes.extend(included_by(&source[hash + 1..]));
        }
    }
    includes
}

/// `directive` starts after a `#`, and runs to the end of the file.
fn included_by(directive: &[u8]) -> Option<String> {
    let line = directive.lines().next()?.trim_ascii_start();
    let rest = line
        .strip_prefix(b"include")
        .or_else(|| line.strip_prefix(b"import"))?;
    let (b'"' | b'<', name) = rest.trim_ascii_start().split_first()? else {
        return None;
    };
    let end = name.find_byteset(b"\">")?;
    Some(name[..end].to_str_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_directives_count() {
        let source = "\u{feff}#include \"a.h\"\r\n  # include <b/c.h> // why\n// #include \"d.h\"\n\
                      #include NAME\n#import \"e.h\"\n#define F \"f.h\"\n#";
        assert_eq!(super::scan(source.as_bytes()), ["a.h", "b/c.h", "e.h"]);
    }
}
