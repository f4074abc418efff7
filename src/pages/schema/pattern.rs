//! What a schema's regular expressions can cost, judged from their syntax before any is compiled.

use std::collections::HashMap;

use fancy_regex::{Assertion, Expr, LookAround};

pub const BACKTRACK_LIMIT: usize = 2_000;
const LONGEST_BYTES: usize = 2_000;
const MOST_LOOK_AROUNDS: usize = 16;
const MOST_COMPILED_BYTES: u64 = 20 << 20;
const BYTES_PER_PATTERN: u64 = 100 << 10;

#[derive(Clone, Copy)]
pub struct Pattern {
    /// How many places in the pattern a search can be at, at once.
    width: u64,
    /// Whether a search can go over the text again and again.
    backtracks: bool,
}

impl Pattern {
    pub fn ticks_to_match(self, text: &str) -> u64 {
        let length = text.len() as u64 + 1;
        let again = if self.backtracks { (length + BACKTRACK_LIMIT as u64) * self.width.min(4) } else { 0 };
        length.saturating_mul(self.width + again)
    }
}

/// The patterns of one schema, which share one limit.
#[derive(Default)]
pub struct PatternBudget {
    admitted: HashMap<String, Pattern>,
    compiled_bytes: u64,
}

impl PatternBudget {
    pub fn compiled_bytes(&self) -> u64 {
        self.compiled_bytes
    }

    pub fn admit(&mut self, source: &str) -> Result<Pattern, String> {
        if let Some(pattern) = self.admitted.get(source) {
            return Ok(*pattern);
        }
        let expr = parse(source)?;
        let bytes = expanded(&expr, &leaf_bytes).saturating_add(BYTES_PER_PATTERN);
        self.compiled_bytes = self.compiled_bytes.saturating_add(bytes);
        if self.compiled_bytes > MOST_COMPILED_BYTES {
            return Err("its patterns are too many or too large; for lengths, use minLength and maxLength".into());
        }
        let pattern = measure(&expr);
        self.admitted.insert(source.to_owned(), pattern);
        Ok(pattern)
    }
}

pub fn parse(source: &str) -> Result<Expr, String> {
    if source.len() > LONGEST_BYTES {
        return Err(format!("a pattern is longer than {LONGEST_BYTES} bytes"));
    }
    let look_arounds: usize = ["(?=", "(?!", "(?<=", "(?<!"].iter().map(|open| source.matches(open).count()).sum();
    if look_arounds > MOST_LOOK_AROUNDS {
        return Err(format!("a pattern has more than {MOST_LOOK_AROUNDS} look-arounds"));
    }
    let translated = jsonschema_regex::to_rust_regex(source).ok();
    let tree = translated.and_then(|translated| Expr::parse_tree(&translated).ok());
    let expr = tree.ok_or_else(|| format!("the pattern {source:?} is not a regular expression"))?.expr;
    let scans = |expr: &Expr| is_look_around(expr) && any(expr, &|inner| matches!(inner, Expr::Repeat { .. }));
    if any(&expr, &|outer| is_look_around(outer) && outer.children_iter().any(|child| any(child, &scans))) {
        return Err("a pattern repeats something in a look-around that is inside another".into());
    }
    Ok(expr)
}

fn measure(expr: &Expr) -> Pattern {
    let parts = match expr {
        Expr::Concat(parts) => parts.as_slice(),
        _ => std::slice::from_ref(expr),
    };
    let anchored = matches!(parts.first(), Some(Expr::Assertion(Assertion::StartText)));
    // A look-ahead right after `^` runs once, so only what is inside it can backtrack.
    let leading = parts.iter().skip(1).map_while(|part| match part {
        Expr::LookAround(inner, LookAround::LookAhead | LookAround::LookAheadNeg) if anchored => Some(&**inner),
        _ => None,
    });
    let rest = &parts[usize::from(anchored) + leading.clone().count()..];
    let backtracks = leading.chain(rest).any(|part| any(part, &needs_backtracking));
    // `^[a-z]{1,5000}$` only ever counts.
    let counts =
        anchored && matches!(&parts[1..], [Expr::Repeat { child, .. }, Expr::Assertion(_)] if child.is_leaf_node());
    Pattern { width: if counts { 2 } else { expanded(expr, &|_| 1) }, backtracks }
}

fn is_look_around(expr: &Expr) -> bool {
    matches!(expr, Expr::LookAround(..))
}

fn needs_backtracking(expr: &Expr) -> bool {
    !matches!(
        expr,
        Expr::Empty
            | Expr::Any { .. }
            | Expr::Literal { .. }
            | Expr::Delegate { .. }
            | Expr::Concat(_)
            | Expr::Alt(_)
            | Expr::Group(_)
            | Expr::Repeat { .. }
            | Expr::Assertion(Assertion::StartText | Assertion::EndText)
    )
}

fn any(expr: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    test(expr) || expr.children_iter().any(|child| any(child, test))
}

/// Adds up the leaves, with counted repetitions written out, as compiling writes them.
fn expanded(expr: &Expr, weigh: &dyn Fn(&Expr) -> u64) -> u64 {
    match expr {
        Expr::Repeat { child, lo, hi, .. } => {
            let copies = if *hi == usize::MAX { *lo } else { *hi }.max(1);
            expanded(child, weigh).saturating_mul(copies as u64)
        }
        _ if expr.is_leaf_node() => weigh(expr),
        _ => expr.children_iter().fold(0, |sum, child| sum.saturating_add(expanded(child, weigh))),
    }
}

fn leaf_bytes(leaf: &Expr) -> u64 {
    match leaf {
        Expr::Delegate { inner, casei } => {
            let unicode_classes = inner.matches(r"\p").count() + inner.matches(r"\P").count() + usize::from(*casei);
            let narrow = inner.is_ascii() && !inner.contains('^') && !inner.contains(r"\x") && !inner.contains(r"\u");
            unicode_classes as u64 * 50_000 + if narrow { 200 } else { 1_000 + inner.len() as u64 * 30 }
        }
        Expr::Any { .. } => 1_000,
        _ => 100,
    }
}
