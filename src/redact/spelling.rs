//! Tells strings that a machine drew from strings that a person wrote.

/// For each letter, those that often follow it in English words and in identifiers.
const FOLLOWERS: [u32; 26] = letter_sets([
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklortuy",
    "abdeilmorsuy",
    "abcdefglmnpqrstvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortu",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeis",
    "adefilostuy",
    "abeimopsuy",
    "acdefgiknostuvy",
    "abcdfgiklmnoprstuvw",
    "aehiloprstuy",
    "lu",
    "acdegikmnorstuvy",
    "acehikloprstuwy",
    "acehiloprstuy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "eimnopst",
    "aeio",
]);

const fn letter_sets(lists: [&str; 26]) -> [u32; 26] {
    let mut sets = [0; 26];
    let mut letter = 0;
    while letter < 26 {
        let mut rest = lists[letter].as_bytes();
        while let [follower, others @ ..] = rest {
            sets[letter] |= 1 << (*follower - b'a');
            rest = others;
        }
        letter += 1;
    }
    sets
}

/// Whether words would seldom have these two side by side. `None` if the pair says nothing.
fn is_odd(first: u8, second: u8) -> Option<bool> {
    let place = |letter: u8| letter.to_ascii_lowercase() - b'a';
    match (first, second) {
        _ if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() => None,
        (b'0'..=b'9', b'0'..=b'9') => None,
        (b'0'..=b'9', _) | (_, b'0'..=b'9') | (b'a'..=b'z', b'A'..=b'Z') => Some(true),
        _ => Some(FOLLOWERS[usize::from(place(first))] & (1 << place(second)) == 0),
    }
}

/// The share of odd pairs, in percent: about 15 in identifiers, and 75 in random strings.
pub(super) fn oddness(text: &str) -> usize {
    let pairs = text.as_bytes().windows(2).filter_map(|pair| is_odd(pair[0], pair[1]));
    let (odd, all) = pairs.fold((0, 0), |(odd, all), is_odd| (odd + usize::from(is_odd), all + 1));
    100 * odd / all.max(1)
}

pub(super) fn looks_random(text: &str) -> bool {
    text.len() >= 8 && oddness(text) >= 42
}

/// Long and random in both letter cases, which hashes and most ids are not.
pub(super) fn is_mixed(word: &str) -> bool {
    word.len() >= 20 && !is_one_case(word) && oddness(word) >= 50
}

/// Whether a value is so unlike a word that it means the same secret wherever it stands.
pub(super) fn is_distinctive(value: &str, is_known_secret: bool) -> bool {
    let has_both = has_digit(value) && value.bytes().any(|byte| byte.is_ascii_alphabetic());
    if is_known_secret {
        looks_random(value) || has_both && value.len() >= 12
    } else {
        looks_random(value) && value.len() >= 16
    }
}

pub(super) fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '+' | '/' | '=')
}

pub(super) fn is_one_case(text: &str) -> bool {
    !text.contains(char::is_lowercase) || !text.contains(char::is_uppercase)
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
