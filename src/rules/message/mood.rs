//! Recognises English verbs that are not in the imperative. An unknown word always passes.

/// Verbs whose other forms are seldom anything but verbs at the start of a subject.
const VERBS: &str = "accept adapt add address adjust align allow annotate append apply attempt avoid bring bump catch \
change clarify clean collect combine consolidate convert copy correct create declare decouple decrease deduplicate define \
delete deprecate describe detect disable disallow downgrade drop eliminate emit enable enforce enhance ensure exclude \
expand explain expose extend extract fix generalize generate get give handle hide ignore implement improve include \
increase initialize insert integrate introduce keep let make mention merge migrate modernize modify move normalize omit \
optimize pass prefer prepare preserve prevent propagate provide put raise reduce refactor refine refresh regenerate \
reject relax remove rename reorder reorganize repair replace require resolve restore restrict restructure reuse revert \
revise reword rework rewrite silence simplify skip specify speed standardize start stop strip suppress switch take teach \
throw tidy treat try turn tweak unify update upgrade use validate verify";

/// Verbs whose other forms are often nouns or adjectives, as in "Logging cleanup" and "Cached results expire".
const ALSO_NOUNS: &str = "build cache call check close configure document export filter flag fold format guard import \
install limit link list load lock log lower map mark match open parse pin plumb port print read register release render \
report reset return run save send set share show sort split store support sync test track trim warn wrap write";

const IRREGULAR: [(&str, &str); 8] = [
    ("brought", "bring"),
    ("gave", "give"),
    ("kept", "keep"),
    ("made", "make"),
    ("rewrote", "rewrite"),
    ("taught", "teach"),
    ("took", "take"),
    ("wrote", "write"),
];

/// Words that show the one before them to be a verb.
const OBJECTS: [&str; 9] = [
    "a", "an", "the", "all", "some", "more", "every", "this", "out",
];

pub fn imperative_of(word: &str, next: Option<&str>) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    let next = next.unwrap_or_default().to_ascii_lowercase();
    if let Some((_, verb)) = IRREGULAR.iter().find(|(form, _)| *form == word) {
        return Some(verb);
    }
    let stem = ["ing", "ed", "es", "s"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending))?;
    let undoubled = stem.strip_suffix(|last| stem.chars().nth_back(1) == Some(last));
    let is_base = |verb: &&str| {
        let with_y = || {
            verb.strip_suffix('y')
                .is_some_and(|start| stem.strip_suffix('i') == Some(start))
        };
        *verb == stem || verb.strip_suffix('e') == Some(stem) || undoubled == Some(verb) || with_y()
    };
    let doubtful = if OBJECTS.contains(&next.as_str()) {
        ALSO_NOUNS
    } else {
        ""
    };
    VERBS
        .split(' ')
        .chain(doubtful.split(' '))
        .filter(|verb| !verb.is_empty())
        .find(is_base)
        .filter(|verb| *verb != word)
}

#[cfg(test)]
mod tests {
    use super::imperative_of;

    #[test]
    fn finds_the_verb_behind_each_form() {
        let forms = [
            ("Added", "add"),
            ("Fixes", "fix"),
            ("Removing", "remove"),
            ("Dropped", "drop"),
            ("Copies", "copy"),
            ("Made", "make"),
        ];
        for (form, verb) in forms {
            assert_eq!(imperative_of(form, None), Some(verb));
        }
        assert_eq!(imperative_of("Setting", Some("the")), Some("set"));
    }

    #[test]
    fn nouns_and_imperatives_pass() {
        for word in [
            "Settings", "Logging", "Address", "Bring", "Speed", "Embed", "Pass", "Process",
            "String", "Docs", "s", "ing",
        ] {
            assert_eq!(imperative_of(word, Some("page")), None, "{word}");
        }
    }
}
