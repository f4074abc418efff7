//! A schema's shape, read without compiling it: enough to refuse one that breaks a limit, and to say before checking
//! some arguments how much work that can be.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::pattern::{Pattern, PatternBudget};

const MOST_LEVELS: usize = 32;
const MOST_SUBSCHEMAS: usize = 2_000;
/// The validator recurses, so this bounds its stack.
const DEEPEST_CHECK: usize = 256;
/// Work is counted in ticks of at most about 20 ns.
const TICKS_PER_VISIT: u64 = 20;

/// Which part of a value a subschema is applied to.
enum Target {
    Itself,
    Property(String),
    /// Every property that the schema's `properties` does not name.
    OtherProperties,
    EveryProperty,
    EveryKey,
    Item(usize),
    EveryItem,
}

#[derive(Default)]
struct Subschema {
    children: Vec<(Target, usize)>,
    pattern: Option<Pattern>,
    key_patterns: Vec<Pattern>,
    /// For keywords that read a list of their own, such as `enum` and `required`.
    own_ticks: u64,
    unique_items: bool,
    /// `unevaluated…` goes through the subschemas a second time.
    unevaluated: bool,
}

/// The subschemas as a graph, with the root first.
pub struct Outline {
    subschemas: Vec<Subschema>,
    patterns: PatternBudget,
}

impl Outline {
    /// The error says which limit `schema` breaks.
    pub fn survey(schema: &Value) -> Result<Self, String> {
        let outline = Self { subschemas: Vec::new(), patterns: PatternBudget::default() };
        let mut survey = Survey { root: schema, outline, known: HashMap::new(), pending: Vec::new(), uses_refs: false };
        survey.index_of(schema)?;
        let mut rebased = false;
        while let Some((index, subschema)) = survey.pending.pop() {
            let Some(keywords) = subschema.as_object() else { continue };
            survey.outline.subschemas[index] = survey.read(keywords)?;
            rebased |= index > 0 && starts_resource(keywords, schema);
        }
        if rebased && survey.uses_refs {
            return Err("it combines $ref with a nested $id or $schema; use JSON Pointers such as #/$defs/Name".into());
        }
        survey.outline.expand(0, &mut Vec::new(), &mut 0)?;
        Ok(survey.outline)
    }

    /// Counts subschemas and levels with `$ref`s followed, each recursion once.
    fn expand(&self, index: usize, path: &mut Vec<usize>, count: &mut usize) -> Result<(), String> {
        *count += 1;
        if *count > MOST_SUBSCHEMAS {
            return Err(too_many_nodes());
        }
        if path.contains(&index) {
            return Ok(());
        }
        if path.len() == MOST_LEVELS {
            return Err(format!("it is nested more than {MOST_LEVELS} levels deep"));
        }
        path.push(index);
        self.subschemas[index].children.iter().try_for_each(|(_, child)| self.expand(*child, path, count))?;
        path.pop();
        Ok(())
    }

    /// About how much memory the compiled schema holds.
    pub fn compiled_bytes(&self) -> u64 {
        self.subschemas.iter().map(|subschema| 1_500 + subschema.own_ticks * 100).sum::<u64>()
            + self.patterns.compiled_bytes()
    }

    /// An upper estimate of the work of checking `value`, in which no branch is ever skipped. None above `most_ticks`.
    pub fn ticks_to_check(&self, value: &Value, most_ticks: u64) -> Option<u64> {
        let mut left = most_ticks;
        self.spend(0, value, 0, &mut left).map(|()| most_ticks - left)
    }

    fn spend(&self, index: usize, value: &Value, depth: usize, left: &mut u64) -> Option<()> {
        let subschema = self.subschemas.get(index).filter(|_| depth < DEEPEST_CHECK)?;
        let before = *left;
        *left = left.checked_sub(subschema.ticks_for(value))?;
        let mut spend = |child: usize, part: &Value| self.spend(child, part, depth + 1, left);
        for (target, child) in &subschema.children {
            match (target, value) {
                (Target::Itself, _) => spend(*child, value),
                (Target::Property(name), Value::Object(object)) => {
                    object.get(name).map_or(Some(()), |part| spend(*child, part))
                }
                (Target::OtherProperties, Value::Object(object)) => {
                    object.iter().filter(|(key, _)| !subschema.names(key)).try_for_each(|(_, part)| spend(*child, part))
                }
                (Target::EveryProperty, Value::Object(object)) => {
                    object.values().try_for_each(|part| spend(*child, part))
                }
                (Target::EveryKey, Value::Object(object)) => {
                    object.keys().try_for_each(|key| spend(*child, &Value::from(key.as_str())))
                }
                (Target::Item(at), Value::Array(items)) => items.get(*at).map_or(Some(()), |part| spend(*child, part)),
                (Target::EveryItem, Value::Array(items)) => items.iter().try_for_each(|part| spend(*child, part)),
                _ => Some(()),
            }?;
        }
        if subschema.unevaluated {
            *left = left.checked_sub((before - *left) * 2)?;
        }
        Some(())
    }
}

impl Subschema {
    fn names(&self, key: &str) -> bool {
        self.children.iter().any(|(target, _)| matches!(target, Target::Property(name) if name == key))
    }

    fn ticks_for(&self, value: &Value) -> u64 {
        let reading = match value {
            Value::String(text) => text.len() as u64 + self.pattern.map_or(0, |pattern| pattern.ticks_to_match(text)),
            Value::Object(object) => {
                let matching = |key| self.key_patterns.iter().map(move |pattern| pattern.ticks_to_match(key));
                let looking_up = object.len() * (4 + self.children.len() / 8);
                looking_up as u64 + object.keys().flat_map(|key| matching(key.as_str())).sum::<u64>()
            }
            // Items that hash alike are compared in pairs.
            Value::Array(items) if self.unique_items => size(value) * (4 + items.len() as u64 / 8),
            Value::Array(items) => items.len() as u64,
            _ => 0,
        };
        TICKS_PER_VISIT + self.children.len() as u64 + self.own_ticks + reading
    }
}

struct Survey<'a> {
    root: &'a Value,
    outline: Outline,
    known: HashMap<*const Value, usize>,
    pending: Vec<(usize, &'a Value)>,
    uses_refs: bool,
}

impl<'a> Survey<'a> {
    fn index_of(&mut self, schema: &'a Value) -> Result<usize, String> {
        let next = self.outline.subschemas.len();
        let index = *self.known.entry(schema).or_insert(next);
        if index == MOST_SUBSCHEMAS {
            return Err(too_many_nodes());
        }
        if index == next {
            self.outline.subschemas.push(Subschema::default());
            self.pending.push((index, schema));
        }
        Ok(index)
    }

    fn read(&mut self, keywords: &'a Map<String, Value>) -> Result<Subschema, String> {
        let mut subschema = Subschema::default();
        for (keyword, value) in keywords {
            let listed = || value.as_array().into_iter().flatten();
            let named = || value.as_object().into_iter().flatten();
            let subschemas: Vec<(Target, &Value)> = match keyword.as_str() {
                "properties" => named().map(|(name, schema)| (Target::Property(name.clone()), schema)).collect(),
                "patternProperties" => named().map(|(_, schema)| (Target::EveryProperty, schema)).collect(),
                "additionalProperties" | "unevaluatedProperties" => vec![(Target::OtherProperties, value)],
                "propertyNames" => vec![(Target::EveryKey, value)],
                "prefixItems" | "items" if value.is_array() => {
                    listed().enumerate().map(|(at, schema)| (Target::Item(at), schema)).collect()
                }
                "items" | "additionalItems" | "unevaluatedItems" | "contains" => vec![(Target::EveryItem, value)],
                "allOf" | "anyOf" | "oneOf" => listed().map(|schema| (Target::Itself, schema)).collect(),
                "not" | "if" | "then" | "else" => vec![(Target::Itself, value)],
                "dependentSchemas" | "dependencies" => named().map(|(_, schema)| (Target::Itself, schema)).collect(),
                "$ref" => vec![(Target::Itself, self.resolve(value)?)],
                "$dynamicRef" | "$recursiveRef" => return Err(format!("{keyword} is not supported; use $ref")),
                _ => Vec::new(),
            };
            for (target, schema) in subschemas {
                subschema.children.push((target, self.index_of(schema)?));
            }
            match (keyword.as_str(), value) {
                ("$defs" | "definitions", _) => named().try_for_each(|(_, schema)| self.index_of(schema).map(drop))?,
                ("pattern", Value::String(source)) => subschema.pattern = Some(self.outline.patterns.admit(source)?),
                ("patternProperties", _) => {
                    let patterns = named().map(|(source, _)| self.outline.patterns.admit(source));
                    subschema.key_patterns = patterns.collect::<Result<_, _>>()?;
                }
                ("enum" | "const" | "required" | "dependentRequired" | "dependencies", _) => {
                    subschema.own_ticks += size(value) * 2;
                }
                // Exact division of decimals is done in fractions.
                ("multipleOf", _) => subschema.own_ticks += 500,
                ("uniqueItems", _) => subschema.unique_items = true,
                ("unevaluatedProperties" | "unevaluatedItems", _) => subschema.unevaluated = true,
                _ => {}
            }
        }
        Ok(subschema)
    }

    fn resolve(&mut self, reference: &Value) -> Result<&'a Value, String> {
        self.uses_refs = true;
        let reference = reference.as_str().unwrap_or_default();
        let fragment = reference.strip_prefix('#').ok_or("a $ref must be local, and start with #")?;
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        let target = match fragment.is_empty() || fragment.starts_with('/') {
            true => self.root.pointer(&fragment),
            false => self.anchored(&fragment),
        };
        target.ok_or_else(|| format!("the $ref {reference:?} names nothing in it"))
    }

    /// Anchors are looked for among the root's definitions, and must be the only ones of their name anywhere.
    fn anchored(&self, name: &str) -> Option<&'a Value> {
        let definitions = self.root.get("$defs")?.as_object()?.values();
        definitions.into_iter().find(|schema| schema["$anchor"] == name).filter(|_| anchors(self.root, name) == 1)
    }
}

fn anchors(value: &Value, name: &str) -> usize {
    match value {
        Value::Array(items) => items.iter().map(|item| anchors(item, name)).sum(),
        Value::Object(object) => object
            .iter()
            .map(|(key, part)| usize::from(key.ends_with("nchor") && part == name) + anchors(part, name))
            .sum(),
        _ => 0,
    }
}

/// Under such a subschema `#` would mean something else to the validator than it does to the survey.
fn starts_resource(keywords: &Map<String, Value>, root: &Value) -> bool {
    let draft_4 = root["$schema"].as_str().is_some_and(|draft| draft.contains("draft-04"));
    ["$schema", if draft_4 { "id" } else { "$id" }].iter().any(|keyword| keywords.contains_key(*keyword))
}

fn size(value: &Value) -> u64 {
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(object) => object.iter().map(|(key, part)| key.len() as u64 / 16 + size(part)).sum(),
        Value::String(text) => text.len() as u64 / 16,
        _ => 0,
    }
}

fn too_many_nodes() -> String {
    format!("it has more than {MOST_SUBSCHEMAS} subschemas, with $refs followed")
}
