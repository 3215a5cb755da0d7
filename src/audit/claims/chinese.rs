//! "所有测试均已通过" and "通过了全部测试", in simplified or traditional characters.

use super::Claim;

const SUBJECTS: &str = "测试 測試 用例 单测 單測";
const VERBS: &str = "通过 通過 全绿 全綠 跑通 全过 都过了 都過了";
/// Words between the subject and the verb.
const LINKS: &str = "全部 已经 已經 现在 現在 目前 运行 執行 执行 顺利 成功 套件 仍然 依然 \
                     都 均 已 全 也 皆 能 ： : *";
/// Words before the subject that do not limit it.
const GENERAL: &str =
    "所有 全部 现有 現有 全量 整个 完整 现在 目前 测试 測試 单元 單元 的 个 個 项 *";
/// These void a claim from anywhere before the end of its clause.
const CONDITIONS: &str = "如果 若 一旦 只要 等到 直到 之前 此前 你说 据说";
/// These void a claim in the same clause.
const HEDGES: &str = "确保 確保 应该 應該 应当 需要 请 請 等 是否 预计 可能 希望 为了 让 将";
const NEGATIONS: &str = "未 没 沒 不 无法 無法 并非";

pub(super) fn claim_in(sentence: &str) -> Option<Claim> {
    if sentence.is_ascii() {
        return None;
    }
    let clauses = clauses(sentence).take_while(|clause| !has(clause, CONDITIONS));
    clauses
        .filter(|clause| !has(clause, NEGATIONS) && !has(clause, HEDGES))
        .filter_map(claim_of_clause)
        .max()
}

fn claim_of_clause(clause: &str) -> Option<Claim> {
    let (before, after) = VERBS.split(' ').find_map(|verb| clause.split_once(verb))?;
    if is_all_tests(after) {
        return Some(Claim::AllPass);
    }
    // With any other object, 通过 means "by means of".
    let object = after.trim_start_matches(['了', '啦']).trim_start();
    if object.starts_with(|char: char| char.is_alphabetic() && !"且并".contains(char)) {
        return None;
    }
    let phrase = strip_end(trim_ends(before, LINKS), SUBJECTS)?;
    let counts_some =
        phrase.contains(|char: char| char.is_ascii_digit()) && !has(before, "所有 全 均 都");
    let qualifier = trim_ends(phrase, GENERAL);
    let is_limited =
        qualifier.ends_with(|char: char| char.is_alphabetic() && !"且并后".contains(char));
    Some(if counts_some || is_limited { Claim::SomePass } else { Claim::AllPass })
}

fn is_all_tests(object: &str) -> bool {
    let object = object.trim_end_matches(|char: char| !char.is_alphanumeric());
    let qualifier = strip_end(object, SUBJECTS).filter(|qualifier| !qualifier.is_empty());
    qualifier.is_some_and(|qualifier| matches!(trim_ends(qualifier, GENERAL), "" | "了"))
}

pub(super) fn admits_failure(sentence: &str) -> bool {
    !sentence.is_ascii()
        && clauses(sentence).any(|clause| {
            has(clause, "失败 失敗 未通过 不通过 没通过 未通過 报错 除了 除外")
                && !has(clause, "修复 修復 解决 之前 没有失败 无失败 0")
        })
}

fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(['，', ',', '；', ';', '（', '('])
}

fn has(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| text.contains(word))
}

fn strip_end<'t>(text: &'t str, words: &str) -> Option<&'t str> {
    words.split_whitespace().find_map(|word| text.strip_suffix(word))
}

/// Takes spaces, digits and any of `words` off the end.
fn trim_ends<'t>(mut text: &'t str, words: &str) -> &'t str {
    loop {
        text = text.trim_end_matches(|char: char| char.is_whitespace() || char.is_ascii_digit());
        match strip_end(text, words) {
            Some(shorter) => text = shorter,
            None => return text,
        }
    }
}
