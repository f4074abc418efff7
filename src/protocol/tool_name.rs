use deunicode::deunicode;

pub const TOOL_NAME_CHARS: usize = 64;

/// A declared name as a model sees it, and so as traces show it: in lower case, with `_` for all but ASCII letters, digits,
/// `_` and `-`. One that would keep no letter or digit is spelled in Latin letters first.
pub fn tool_name(declared: &str) -> String {
    let keep = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let readable = |name: &str| {
        let name: String = name.to_lowercase().chars().map(keep).take(TOOL_NAME_CHARS).collect();
        name.contains(|c: char| c.is_ascii_alphanumeric()).then_some(name)
    };
    readable(declared).or_else(|| readable(deunicode(declared).trim())).unwrap_or_else(|| "function".into())
}
