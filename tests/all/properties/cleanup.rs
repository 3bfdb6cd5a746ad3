//! `commit-msg` judges the message that git goes on to store.

use proptest::prelude::*;

use super::{joined, seeded};
use crate::sandbox::Sandbox;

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
];
const SETTINGS: &[&str] = &[
    "a.b=c",
    "core.commentChar=;",
    "core.commentString=//",
    "commit.cleanup=strip",
    "commit.cleanup=whitespace",
    "commit.cleanup=scissors",
];
const WAYS: &[&str] = &["-F ~/message", "-e -F ~/message", "-v -e -F ~/message"];

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_hook_sees_the_stored_message(
        body in joined(LINES, 7),
        setting in prop::sample::select(SETTINGS),
        way in prop::sample::select(WAYS),
    ) {
        let sandbox = Sandbox::repo("[rules.command]\nrun = ['sh', '-c', 'cat >\"$HOME/seen.json\"']");
        // Git before 2.45 knows no long marker.
        prop_assume!(!setting.contains("String") || sandbox.run("git -c core.commentChar=// status").code == 0);
        sandbox.write("../message", format!("{body}Last\n"));
        sandbox.ok(&format!(
            "git-hygiene install; git config hygiene.allowCommands true; echo x >file; git add file
             GIT_EDITOR=true git -c '{setting}' commit -q {way}"
        ));
        let seen = sandbox.run("cat ~/seen.json").json();
        prop_assert_eq!(seen["message"].as_str().unwrap().trim_end(), sandbox.ok("git log -1 --format=%B"));
    }
}
