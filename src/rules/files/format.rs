//! What kind of binary a file is, by its magic number or, for want of content, by its name.

use bstr::ByteSlice;

use crate::commit::file_name;
use crate::source::HEAD_BYTES;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    pub class: &'static str,
    /// Those that are binary beyond doubt.
    extensions: &'static [&'static str],
}

const EXECUTABLE: &str = "executable";
const IMAGE: &str = "image";
const FONT: &str = "font";
const ARCHIVE: &str = "archive";
const OTHER: &str = "other";

const FORMATS: &[Format] = &[
    format("elf", EXECUTABLE, &["so", "o", "ko", "elf"]),
    format("mach-o", EXECUTABLE, &["dylib"]),
    format("pe", EXECUTABLE, &["exe", "dll", "pyd"]),
    format("coff", EXECUTABLE, &[]),
    format("ar", EXECUTABLE, &["a", "lib", "rlib"]),
    format("png", IMAGE, &["png"]),
    format("jpg", IMAGE, &["jpg", "jpeg"]),
    format("gif", IMAGE, &["gif"]),
    format("webp", IMAGE, &["webp"]),
    format("ico", IMAGE, &["ico"]),
    format("bmp", IMAGE, &["bmp"]),
    format("tif", IMAGE, &["tif", "tiff"]),
    format("avif", IMAGE, &["avif"]),
    format("heif", IMAGE, &["heic"]),
    format("psd", IMAGE, &["psd"]),
    format("jxl", IMAGE, &[]),
    format("jp2", IMAGE, &[]),
    format("jxr", IMAGE, &[]),
    format("cr2", IMAGE, &[]),
    format("ttf", FONT, &["ttf"]),
    format("otf", FONT, &["otf"]),
    format("woff", FONT, &["woff"]),
    format("woff2", FONT, &["woff2"]),
    format("eot", FONT, &["eot"]),
    format("zip", ARCHIVE, &["zip", "jar", "whl", "npz", "apk"]),
    format("gz", ARCHIVE, &["gz", "tgz"]),
    format("xz", ARCHIVE, &["xz"]),
    format("bz2", ARCHIVE, &["bz2"]),
    format("zst", ARCHIVE, &["zst"]),
    format("7z", ARCHIVE, &["7z"]),
    format("tar", ARCHIVE, &["tar"]),
    format("rar", ARCHIVE, &["rar"]),
    format("deb", ARCHIVE, &["deb"]),
    format("rpm", ARCHIVE, &["rpm"]),
    format("cab", ARCHIVE, &[]),
    format("lz4", ARCHIVE, &[]),
    format("lz", ARCHIVE, &[]),
    format("cpio", ARCHIVE, &[]),
    format("llvm-bitcode", OTHER, &["bc"]),
    format("mlir-bytecode", OTHER, &["mlirbc"]),
    format("wasm", OTHER, &["wasm"]),
    format("spirv", OTHER, &["spv"]),
    format("class", OTHER, &["class"]),
    format("dex", OTHER, &["dex"]),
    format("pdf", OTHER, &["pdf"]),
    format("sqlite", OTHER, &["sqlite"]),
    format("der", OTHER, &[]),
    format("mp4", OTHER, &["mp4"]),
    format("mov", OTHER, &["mov"]),
    format("webm", OTHER, &["webm"]),
    format("mkv", OTHER, &[]),
    format("avi", OTHER, &[]),
    format("mp3", OTHER, &["mp3"]),
    format("wav", OTHER, &["wav"]),
    format("ogg", OTHER, &["ogg"]),
    format("flac", OTHER, &[]),
    format("doc", OTHER, &[]),
    format("docx", OTHER, &["docx"]),
    format("xls", OTHER, &[]),
    format("xlsx", OTHER, &["xlsx"]),
    format("ppt", OTHER, &[]),
    format("pptx", OTHER, &["pptx"]),
    format("odt", OTHER, &[]),
    format("ods", OTHER, &[]),
    format("odp", OTHER, &[]),
    format("epub", OTHER, &[]),
    format("msi", OTHER, &[]),
    format("utf-16-text", OTHER, &[]),
    DATA,
];

/// Any binary that has no known magic number.
const DATA: Format = format(
    "data",
    OTHER,
    &[
        "bin",
        "pyc",
        "npy",
        "onnx",
        "tflite",
        "safetensors",
        "vmfb",
        "cubin",
        "hsaco",
    ],
);

const fn format(
    name: &'static str,
    class: &'static str,
    extensions: &'static [&'static str],
) -> Format {
    Format {
        name,
        class,
        extensions,
    }
}

/// Git's own test.
pub fn is_binary(head: &[u8]) -> bool {
    memchr::memchr(0, &head[..head.len().min(HEAD_BYTES)]).is_some()
}

impl Format {
    pub fn of(head: &[u8]) -> Self {
        let name = magic(head).or_else(|| inferred(head));
        let known = FORMATS.iter().find(|format| Some(format.name) == name);
        *known.unwrap_or(&DATA)
    }

    pub fn by_name(path: &[u8]) -> Option<Self> {
        let (_, extension) = file_name(path).rsplit_once_str(".")?;
        let is_own = |known: &&str| extension.eq_ignore_ascii_case(known.as_bytes());
        FORMATS
            .iter()
            .find(|format| format.extensions.iter().any(is_own))
            .copied()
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
        valid.extend([EXECUTABLE, IMAGE, FONT, ARCHIVE, OTHER]);
        valid.extend(FORMATS.iter().map(|format| format.name));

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
