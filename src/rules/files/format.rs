//! What kind of binary a file is, by its magic number or, for want of content, by its name.

use bstr::ByteSlice;

use crate::commit::file_name;
use crate::source::HEAD_BYTES;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    pub class: &'static str,
}

/// Each class and its formats. After a format, the extensions that are binary beyond doubt.
const CLASSES: [(&str, &str); 5] = [
    (
        "executable",
        "elf=so,o,ko,elf mach-o=dylib pe=exe,dll,pyd coff ar=a,lib,rlib",
    ),
    (
        "image",
        "png=png jpg=jpg,jpeg gif=gif webp=webp ico=ico bmp=bmp tif=tif,tiff avif=avif heif=heic psd=psd jxl jp2 jxr cr2",
    ),
    ("font", "ttf=ttf otf=otf woff=woff woff2=woff2 eot=eot"),
    (
        "archive",
        "zip=zip,jar,whl,npz,apk gz=gz,tgz xz=xz bz2=bz2 zst=zst 7z=7z tar=tar rar=rar deb=deb rpm=rpm cab lz4 lz cpio",
    ),
    (
        "other",
        "llvm-bitcode=bc mlir-bytecode=mlirbc wasm=wasm spirv=spv class=class dex=dex pdf=pdf sqlite=sqlite der mp4=mp4 mov=mov \
         webm=webm mkv avi mp3=mp3 wav=wav ogg=ogg flac doc docx=docx xls xlsx=xlsx ppt pptx=pptx odt ods odp epub msi utf-16-text \
         data=bin,pyc,npy,onnx,tflite,safetensors,vmfb,cubin,hsaco",
    ),
];

const DATA: Format = Format {
    name: "data",
    class: "other",
};

fn table() -> impl Iterator<Item = (Format, &'static str)> {
    CLASSES.iter().flat_map(|&(class, formats)| {
        let entries = formats
            .split(' ')
            .map(|entry| entry.split_once('=').unwrap_or((entry, "")));
        entries.map(move |(name, extensions)| (Format { name, class }, extensions))
    })
}

/// Git's own test.
pub fn is_binary(head: &[u8]) -> bool {
    memchr::memchr(0, &head[..head.len().min(HEAD_BYTES)]).is_some()
}

impl Format {
    pub fn of(head: &[u8]) -> Self {
        // `infer` takes any `MZ` for a program and two bytes for COFF, which would block data files by default.
        let inferred = || {
            infer::get(head)
                .map(|found| found.extension())
                .filter(|name| !["elf", "ar"].contains(name))
        };
        let name = magic(head).or_else(inferred);
        table()
            .map(|(format, _)| format)
            .find(|format| Some(format.name) == name)
            .unwrap_or(DATA)
    }

    pub fn by_name(path: &[u8]) -> Option<Self> {
        let (_, extension) = file_name(path).rsplit_once_str(".")?;
        let has = |extensions: &str| {
            extensions
                .split_terminator(',')
                .any(|known| known.as_bytes().eq_ignore_ascii_case(extension))
        };
        table()
            .find(|(_, extensions)| has(extensions))
            .map(|(format, _)| format)
    }
}

fn magic(head: &[u8]) -> Option<&'static str> {
    let number = |at: usize, width: usize| {
        Some(
            head.get(at..at + width)?
                .iter()
                .rev()
                .fold(0, |n, &byte| n << 8 | usize::from(byte)),
        )
    };
    let is_coff = || {
        let machine = matches!(number(0, 2), Some(0x14c | 0x8664 | 0xaa64 | 0x1c4));
        let plain = machine
            && number(2, 2).is_some_and(|sections| sections > 0)
            && number(16, 2) == Some(0);
        plain
            || (head.starts_with(b"\0\0\xff\xff")
                && matches!(number(6, 2), Some(0x14c | 0x8664 | 0xaa64)))
    };
    Some(match head {
        [0x7f, b'E', b'L', b'F', ..] => "elf",
        [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => "mach-o",
        // A Java class starts the same way, but with a version of 45 or more where this counts architectures.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..=44, ..] => "mach-o",
        [b'M', b'Z', ..]
            if number(0x3c, 4)
                .is_none_or(|at| at == 0 || head.get(at..at + 4) == Some(b"PE\0\0")) =>
        {
            "pe"
        }
        _ if head.starts_with(b"!<arch>\ndebian") => "deb",
        _ if head.starts_with(b"!<arch>\n") || head.starts_with(b"!<thin>\n") => "ar",
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => "llvm-bitcode",
        [b'M', b'L', 0xef, b'R', ..] => "mlir-bytecode",
        [0, b'a', b's', b'm', ..] => "wasm",
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => "spirv",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "utf-16-text",
        _ if is_coff() => "coff",
        _ => return None,
    })
}

/// A format such as `"elf"`, a class such as `"image"`, or `"any"`.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub struct Selector(String);

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let classes = CLASSES.iter().map(|(class, _)| *class);
        let valid = || {
            ["any"]
                .into_iter()
                .chain(classes.clone())
                .chain(table().map(|(format, _)| format.name))
        };
        let name = name.to_ascii_lowercase().replace("jpeg", "jpg");
        if valid().any(|valid| valid == name) {
            return Ok(Self(name));
        }
        Err(format!(
            "unknown format `{name}`: {}",
            text::suggest(&name, &valid().collect::<Vec<_>>())
        ))
    }
}

impl Selector {
    pub fn any() -> Self {
        Self("any".into())
    }

    pub fn selects(&self, format: Format) -> bool {
        ["any", format.name, format.class].contains(&self.0.as_str())
    }
}
