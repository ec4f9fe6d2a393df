//! Keys that keep only part of a name: the kinds `soundex` and `prefixN`.

/// Replaces a name by its American Soundex, or by nothing if it has no Latin letter.
pub(super) fn soundex(name: &mut String) {
    // A vowel parts two equal digits, and h and w do not.
    const VOWEL: u8 = b'0';
    const SILENT: u8 = b'-';
    const DIGITS: &[u8; 26] = b"0123012-02245501262301-202";
    let digit = |letter: u8| DIGITS[usize::from(letter - b'a')];
    let mut letters = name.bytes().filter(u8::is_ascii_lowercase);
    let Some(first) = letters.next() else { return name.clear() };
    let (mut code, mut length, mut last) = ([first, b'0', b'0', b'0'], 1, digit(first));
    for digit in letters.map(digit).filter(|&digit| digit != SILENT) {
        if digit != last && digit != VOWEL && length < code.len() {
            (code[length], length) = (digit, length + 1);
        }
        last = digit;
    }
    name.clear();
    name.extend(code.map(char::from));
}

/// Keeps a name's first characters.
pub(super) fn prefix(name: &mut String, characters: u8) {
    if let Some((end, _)) = name.char_indices().nth(characters.into()) {
        name.truncate(end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn soundex_follows_the_national_archives_rules() {
        let cases = "robert r163 rupert r163 rubin r150 ashcraft a261 tymczak t522 pfister p236 \
            honeyman h555 lee l000 gutierrez g362 jackson j250 washington w252 vandeusen v532 \
            lloyd l300 o1brien o165";
        for [name, code] in Vec::from_iter(cases.split(' ')).as_chunks().0 {
            let mut name = name.to_string();
            soundex(&mut name);
            assert_eq!(name, *code);
        }
        let mut name = "王小明".to_owned();
        prefix(&mut name, 2);
        assert_eq!(name, "王小");
        soundex(&mut name);
        assert_eq!(name, "");
    }
}
