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
        "png=png jpg=jpg,jpeg gif=gif webp=webp ico=ico bmp=bmp tif=tif,tiff avif=avif \
         heif=heic psd=psd jxl jp2 jxr cr2",
    ),
    ("font", "ttf=ttf otf=otf woff=woff woff2=woff2 eot=eot"),
    (
        "archive",
        "zip=zip,jar,whl,npz,apk gz=gz,tgz xz=xz bz2=bz2 zst=zst 7z=7z tar=tar \
         rar=rar deb=deb rpm=rpm cab lz4 lz cpio",
    ),
    (
        "other",
        "llvm-bitcode=bc mlir-bytecode=mlirbc wasm=wasm spirv=spv class=class dex=dex pdf=pdf \
         sqlite=sqlite der mp4=mp4 mov=mov webm=webm mkv avi mp3=mp3 wav=wav ogg=ogg flac doc \
         docx=docx xls xlsx=xlsx ppt pptx=pptx odt ods odp epub msi utf-16-text \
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
        let name = magic(head).or_else(|| inferred(head));
        let known = Self::all().find(|format| Some(format.name) == name);
        known.unwrap_or(DATA)
    }

    pub fn by_name(path: &[u8]) -> Option<Self> {
        let (_, extension) = file_name(path).rsplit_once_str(".")?;
        for (format, extensions) in table() {
            let mut known = extensions.split_terminator(',');
            if known.any(|known| extension.eq_ignore_ascii_case(known.as_bytes())) {
                return Some(format);
            }
        }
        None
    }

    fn all() -> impl Iterator<Item = Self> {
        table().map(|(format, _)| format)
    }
}

/// `infer` takes any `MZ` for a program and two bytes for COFF, which would block data files by
/// default. So only [`magic`] names a program.
fn inferred(head: &[u8]) -> Option<&'static str> {
    let name = infer::get(head)?.extension();
    (!["elf", "ar"].contains(&name)).then_some(name)
}

fn u16_at(head: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*head.get(offset..)?.first_chunk()?))
}

fn is_coff(head: &[u8]) -> bool {
    let is_machine = |offset| matches!(u16_at(head, offset), Some(0x14c | 0x8664 | 0xaa64 | 0x1c4));
    let has_sections = u16_at(head, 2).is_some_and(|sections| sections > 0);
    let has_no_optional_header = u16_at(head, 16) == Some(0);

    let is_plain = is_machine(0) && has_sections && has_no_optional_header;
    let is_extended = head.starts_with(b"\0\0\xff\xff") && is_machine(6);
    is_plain || is_extended
}

/// Whether the DOS header points at a PE header, or at nothing.
fn is_pe(head: &[u8]) -> bool {
    let Some(&pointer) = head.get(0x3c..).and_then(<[u8]>::first_chunk) else {
        return true;
    };
    let offset = u32::from_le_bytes(pointer) as usize;
    offset == 0
        || head
            .get(offset..)
            .is_some_and(|header| header.starts_with(b"PE\0\0"))
}

fn magic(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        [0x7f, b'E', b'L', b'F', ..] => "elf",
        [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => "mach-o",
        // A Java class starts the same way, but has a version of 45 or more in place of the count
        // of architectures.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..=44, ..] => "mach-o",
        [b'M', b'Z', ..] if is_pe(head) => "pe",
        _ if head.starts_with(b"!<arch>\ndebian") => "deb",
        _ if head.starts_with(b"!<arch>\n") || head.starts_with(b"!<thin>\n") => "ar",
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => "llvm-bitcode",
        [b'M', b'L', 0xef, b'R', ..] => "mlir-bytecode",
        [0, b'a', b's', b'm', ..] => "wasm",
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => "spirv",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "utf-16-text",
        _ if is_coff(head) => "coff",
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
        let mut valid = vec!["any"];
        valid.extend(CLASSES.iter().map(|(class, _)| *class));
        valid.extend(Format::all().map(|format| format.name));

        let name = name.to_ascii_lowercase().replace("jpeg", "jpg");
        if valid.contains(&name.as_str()) {
            return Ok(Self(name));
        }
        let suggestion = text::suggest(&name, &valid);
        Err(format!("unknown format `{name}`: {suggestion}"))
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
