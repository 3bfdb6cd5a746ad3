//! The largest inputs that are read. `docs/limits.md` states them to users.

const MIB: usize = 1 << 20;

pub const POLICY_BYTES: usize = MIB;
pub const EXTENDS_DEPTH: usize = 32;
pub const POLICY_FILES: usize = 256;
pub const REGEX_BYTES: usize = 10 * MIB;
/// All regexes of a policy together, since a gate compiles those of a stranger's change.
pub const ALL_REGEX_BYTES: usize = 512 * MIB;
pub const MESSAGE_BYTES: usize = 16 * MIB;
pub const JSON_BYTES: usize = 256 * MIB;
/// The default of git's own `core.maxTreeDepth`.
pub const TREE_DEPTH: usize = 2048;
/// A few small trees can name billions of paths.
pub const COMMIT_ENTRIES: usize = 2_000_000;
pub const COMMIT_PATH_BYTES: usize = 256 * MIB;
/// Larger blobs are checked by their size and first bytes only.
pub const SCAN_BYTES: usize = 32 * MIB;
pub const PROGRAM_OUTPUT_BYTES: usize = 16 * MIB;
/// Of one Bazel or CMake file. A larger one is unchecked.
pub const BUILD_FILE_BYTES: usize = 8 * MIB;
/// What one build file may expand to, through its variables, loops and loaded files.
pub const BUILD_FILE_WORK: usize = 128 * MIB;
/// The same for all build files of a tree, and for comparing them.
pub const BUILD_TREE_WORK: usize = 1024 * MIB;
/// How many first parents are searched for a submodule's earlier values.
pub const SUBMODULE_LOOKBACK: usize = 1000;
/// Of one rule in one commit. The report says how many more there are.
pub const FINDINGS_PER_RULE: usize = 1000;
/// Of one check in one file. More would only bury the other findings.
pub const FINDINGS_PER_FILE: usize = 100;
/// The tags or references that are looked up, and the trailers that are shown, for one message.
pub const PARTS_PER_MESSAGE: usize = 100;
