//! `commit-msg` checks the message that git goes on to store.

use proptest::prelude::*;
use proptest::sample::select;

use super::{joined, seeded};
use crate::sandbox::Sandbox;

const SCISSORS: &str = "# ------------------------ >8 ------------------------\n";
const LINES: &[&str] = &[
    "\n",
    "  \n",
    "Text\n",
    "Spaces  \n",
    "#12 fix\n",
    "; note\n",
    "// note\n",
    "  # indented\n",
    "CRLF\r\n",
    "Form feed\x0c\n",
    SCISSORS,
    "# ------------------------ >8 ------------------------ \n",
];
const SETTINGS: &[&str] = &[
    "",
    "-c 'core.commentChar=;'",
    "-c core.commentChar=auto",
    "-c core.commentString=//",
    "-c commit.cleanup=strip",
    "-c commit.cleanup=whitespace",
    "-c commit.cleanup=scissors",
    "-c commit.cleanup=verbatim",
    "-c commit.verbose",
    "-c commit.verbose=2",
    "-c commit.verbose=false",
    "-c include.path=\"$HOME/strip\"",
];
const FLAGS: &[&str] = &["", "-e", "-v -e", "-e --cleanup=scissors"];

/// A rule that saves the message which it is shown.
const POLICY: &str = "[rules.command]\nrun = ['sh', '-c', 'cat >\"$HOME/seen.json\"']";

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_hook_sees_the_stored_message(
        body in joined(LINES, 7),
        settings in [select(SETTINGS), select(SETTINGS)],
        flags in select(FLAGS),
    ) {
        let settings = settings.join(" ");
        let sandbox = Sandbox::repo(POLICY);
        // Git before 2.45 knows no long marker.
        let knows_long_markers = || sandbox.run("git -c core.commentChar=// status").code == 0;
        prop_assume!(!settings.contains("String") || knows_long_markers());

        sandbox.write("../strip", "[commit]\ncleanup = strip\n");
        sandbox.write("../message", format!("First\n{body}Last\n"));
        sandbox.ok(&format!(
            "git-hygiene install commit-msg; git config hygiene.allowCommands true
             echo x >file; git add file
             GIT_EDITOR=true git {settings} commit -q {flags} -F ~/message"
        ));

        let seen = sandbox.run("cat ~/seen.json").json();
        let stored = sandbox.ok("git log -1 --format=%B").replace("\r\n", "\n");
        prop_assert_eq!(seen["message"].as_str().unwrap().trim_end(), stored);
    }
}
