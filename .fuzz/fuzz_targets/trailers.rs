#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let message = git_hygiene::testing::Message::new(text);
    for trailer in message.trailers().chain(message.trailers_anywhere()) {
        assert_eq!(&message.text()[message.span_of(trailer.key)], trailer.key);
        assert!(!trailer.key.is_empty() && !trailer.unfolded().contains('\n'));
    }
});
