//! The little English that rules need. An unknown word always passes, and is never changed.

/// Verbs whose other forms are seldom anything but verbs at the start of a subject.
const VERBS: &str = "accept adapt add address adjust align allow annotate append apply attempt \
    avoid bring bump catch change clarify clean collect combine consolidate convert copy correct \
    create declare decouple decrease deduplicate define delete deprecate describe detect disable \
    disallow downgrade drop eliminate emit enable enforce enhance ensure exclude expand explain \
    expose extend extract fix generalize generate get give handle hide ignore implement improve \
    include increase initialize insert integrate introduce keep let make mention merge migrate \
    modernize modify move normalize omit optimize pass prefer prepare preserve prevent propagate \
    provide put raise reduce refactor refine refresh regenerate reject relax remove rename \
    reorder reorganize repair replace require resolve restore restrict restructure reuse revert \
    revise reword rework rewrite silence simplify skip specify speed standardize start stop strip \
    suppress switch take teach throw tidy treat try turn tweak unify update upgrade use validate \
    verify";

/// Verbs whose other forms are often nouns or adjectives, as in "Logging cleanup".
const ALSO_NOUNS: &str = "build cache call check close configure document export filter flag \
    fold format guard import install limit link list load lock log lower map mark match open \
    parse pin plumb port print read register release render report reset return run save send set \
    share show sort split store support sync test track trim warn wrap write";

/// Further words that often start a subject, and are no names.
const COMMON_WORDS: &str = "a abort access activate advance alias all allocate also alter always \
    amend an analyze another archive assert assign assume attach audit back backport bad balance \
    batch begin better bind block bound break broken buffer bug bundle bypass calculate cancel \
    cap capture cast centralize changelog choose clamp cleanup clear clone code collapse comment \
    commit compare compile complete compress compute connect constrain construct consume continue \
    count cover cut debug decode dedupe default defer delay delegate demonstrate depend deploy \
    derive detach discard disconnect discourage dispatch display do doc don't draft draw dump \
    edit embed empty encode encourage end error escape evaluate expect extra factor fail fall \
    fast feature fetch file fill final find finish first flatten flip flush follow for forbid \
    force forward free gate good grant group grow hoist hook if in indent infer inform init \
    initial inline inspect instead internal invert isolate iterate join just land last leave lift \
    lint localize look loosen maintain major manage measure minor mirror misc mitigate mix mock \
    more most name narrow never new no not note notify offer on one only order other overhaul \
    override pack pad partial patch perform pick place point polish populate prefix present \
    process promote protect prune publish pull push query queue rebase record recover redirect \
    refer reflect relocate remember represent request reserve respect retain retry reveal review \
    roll rollback rotate route sanitize say scan schedule search second secure select separate \
    serialize settle setup shorten shrink shut sign slow small some special squash stabilize \
    stage step still stream style submit substitute swap tag the thing third three tighten to \
    toggle trace transfer transform translate trigger trivial truncate tune two type typo undo \
    unpin upload various version view wait walk watch when whitespace widen wip wire work \
    workaround yet";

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
const OBJECTS: &str = "a an the all some more every this out";
/// Words that show the one before them to be a noun: "Updates to the manual".
const PREPOSITIONS: &str = "to for in of on from after around and & related needed required";
/// Words that make an adjective of "Fixed".
const AFTER_FIXED: &str = "point size sized width length vector vectors";
/// Participles that often start a noun phrase: "Merged cells render wrong".
const OFTEN_ADJECTIVES: &str = "combined deprecated extended generated ignored included merged \
    required";
/// Words that show a subject to be a statement: "Generated files are stale".
const STATEMENT_VERBS: &str =
    "is are was were has have should must can cannot will does doesn't isn't aren't now";
/// Words that start a clause, whose verb says nothing about the first word.
const CONJUNCTIONS: &str = "that which when where while if because since so as until unless it";

/// Whether `word` is in a list of words, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    let mut words = list.split(' ');
    words.any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether the word is surely English, and so not the name of a function, a tool or a product.
pub fn is_ordinary(word: &str, next: Option<&str>) -> bool {
    const PREFIXES: [&str; 5] = ["", "re-", "re", "un", "de"];
    const ENDINGS: [&str; 6] = ["ly", "ed", "ing", "ize", "tion", "ment"];

    let word = word.to_lowercase();
    let is_listed = |word: &str| {
        let has_form = |list| {
            stem_of(word)
                .and_then(|stem| verb_with_stem(stem, list))
                .is_some()
        };
        let mut lists = [VERBS, ALSO_NOUNS, COMMON_WORDS].into_iter();
        lists.any(|list| is_among(word, list) || has_form(list))
    };
    let mut roots = PREFIXES
        .iter()
        .filter_map(|prefix| word.strip_prefix(prefix));
    if roots.any(is_listed) || imperative_of(&word, next).is_some() {
        return true;
    }

    // A name in code is ASCII, and takes no object.
    let has_ending = ENDINGS.iter().any(|ending| word.ends_with(ending));
    let has_object = next.is_some_and(|next| is_among(next, OBJECTS));
    word.chars().all(char::is_alphabetic) && (has_ending || has_object || !word.is_ascii())
}

/// Whether the word, in any form, is seldom anything but a verb.
pub fn is_surely_verb(word: &str) -> bool {
    is_among(word, VERBS) || imperative_of(word, None).is_some()
}

/// The imperative in lower case, if `word` is another form of a known verb.
pub fn imperative_of(word: &str, next: Option<&str>) -> Option<&'static str> {
    for (form, verb) in IRREGULAR {
        if form.eq_ignore_ascii_case(word) {
            return Some(verb);
        }
    }

    let stem = stem_of(word)?;
    let mut verb = verb_with_stem(stem, VERBS);
    if verb.is_none() && next.is_some_and(|next| is_among(next, OBJECTS)) {
        verb = verb_with_stem(stem, ALSO_NOUNS);
    }
    verb.filter(|verb| !verb.eq_ignore_ascii_case(word))
}

/// Whether the imperative can replace `word` without changing what the words after it say.
pub fn can_replace(word: &str, following: &str) -> bool {
    let mut words = following.split_whitespace();
    let next = words.clone().next().unwrap_or_default();
    let is_noun = next.eq_ignore_ascii_case("of")
        || (word.ends_with(['s', 'S']) && is_among(next, PREPOSITIONS));
    let is_adjective = (word.eq_ignore_ascii_case("fixed") && is_among(next, AFTER_FIXED))
        || (is_among(word, OFTEN_ADJECTIVES) && !is_among(next, OBJECTS));

    let mut main_clause = words
        .clone()
        .take_while(|word| !is_among(word, CONJUNCTIONS));
    let is_statement = main_clause.any(|word| is_among(word, STATEMENT_VERBS));

    // In "Add x and removed y", the second verb would read as an adjective.
    let mut has_second_verb = false;
    while let Some(current) = words.next() {
        if current == "and" || current.ends_with([',', ';']) {
            let mut ahead = words.clone();
            let candidate = ahead.next().unwrap_or_default();
            has_second_verb |= imperative_of(candidate, ahead.next()).is_some();
        }
    }
    !(is_noun || is_adjective || is_statement || has_second_verb)
}

/// The word without the ending of a verb's form.
fn stem_of(word: &str) -> Option<&str> {
    for ending in ["ing", "ed", "es", "s"] {
        if let Some(length) = word.len().checked_sub(ending.len())
            && let Some((stem, end)) = word.split_at_checked(length)
            && end.eq_ignore_ascii_case(ending)
        {
            return Some(stem);
        }
    }
    None
}

fn verb_with_stem(stem: &str, verbs: &'static str) -> Option<&'static str> {
    let (last, start) = stem.as_bytes().split_last()?;
    let is_doubled = start.last() == Some(last);
    let ends_in_i = last.eq_ignore_ascii_case(&b'i');
    let is_start = |text: &str| text.as_bytes().eq_ignore_ascii_case(start);

    verbs.split(' ').find(|verb| {
        let without_e = verb.strip_suffix('e').unwrap_or(verb);
        verb.eq_ignore_ascii_case(stem)
            || without_e.eq_ignore_ascii_case(stem)
            || (is_doubled && is_start(verb))
            || (ends_in_i && verb.strip_suffix('y').is_some_and(is_start))
    })
}

#[cfg(test)]
mod tests {
    use super::{can_replace, imperative_of, is_ordinary};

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
        let words = "Settings Logging Address Bring Speed Embed Pass Process String Docs s ing és";
        for word in words.split(' ') {
            assert_eq!(imperative_of(word, Some("page")), None, "{word}");
        }
    }

    #[test]
    fn names_are_no_ordinary_words() {
        for word in [
            "tweak",
            "Re-enable",
            "unskip",
            "docs",
            "don't",
            "Correctly",
            "ändere",
        ] {
            assert!(is_ordinary(word, Some("tests")), "{word}");
        }
        assert!(is_ordinary("frobnicate", Some("the")));

        for word in [
            "jsonify",
            "mkstemp",
            "svg",
            "Rust",
            "Windows",
            "clang-format",
            "I",
        ] {
            assert!(!is_ordinary(word, Some("support")), "{word}");
        }
    }

    #[test]
    fn a_word_that_may_be_no_verb_is_not_replaced() {
        assert!(can_replace("Fixed", "a crash when the list is empty"));
        assert!(can_replace("Switched", "to the new parser"));
        assert!(can_replace("Merged", "the two parsers"));

        assert!(!can_replace("Updates", "to the manual"));
        assert!(!can_replace("Handling", "of empty input"));
        assert!(!can_replace("Merged", "cells render wrong"));
        assert!(!can_replace("Fixed", "point maths for the DSP"));
        assert!(!can_replace("Generated", "files are stale"));
        assert!(!can_replace("Added", "a cache and removed old entries"));
    }
}
