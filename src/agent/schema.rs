//! A copy of a page's schema that every provider takes, since one refused tool fails the whole request.
//!
//! The copy only guides the model: arguments are checked against the original. It has no references, no combinators
//! at its root, and no keyword or property name that a provider is known to refuse. Its size, and the work to make
//! it, are bounded by the size of the original.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::names::with_hash;

type Schema = Map<String, Value>;

const DEEPEST: usize = 16;
/// What visiting a schema costs, beside the text copied from it.
const VISIT_BYTES: usize = 16;
/// Room for inlined references, on top of twice the original's size.
const SPARE_BYTES: usize = 4096;
const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
/// Servers that turn a schema into a grammar fail on some values of these, so they go into the description.
const HINTS: [&str; 8] =
    ["format", "pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "multipleOf"];

/// Stand-ins for property names, each with the name that the page declared.
#[derive(Default)]
pub struct Aliases(HashMap<String, String>);

impl Aliases {
    fn name_for(&mut self, key: &str) -> String {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        if (1..=64).contains(&key.len()) && key.chars().all(allowed) {
            return key.to_owned();
        }
        let alias = with_hash(&key.replace(|c| !allowed(c), "_"), key);
        self.0.insert(alias.clone(), key.to_owned());
        alias
    }

    pub fn restore(&self, value: Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(|item| self.restore(item)).collect(),
            Value::Object(fields) => fields
                .into_iter()
                .map(|(key, value)| (self.0.get(&key).cloned().unwrap_or(key), self.restore(value)))
                .collect(),
            other => other,
        }
    }
}

pub fn simplify(original: Option<&Value>) -> (Value, Aliases) {
    let root = original.unwrap_or(&Value::Null);
    let budget = 2 * root.to_string().len() + SPARE_BYTES;
    let mut copier = Copier { root, budget, open: Vec::new(), aliases: Aliases::default() };
    let mut schema = copier.copy(root);
    flatten_alternatives(&mut schema);
    schema.retain(|key, _| {
        matches!(key.as_str(), "type" | "description" | "properties" | "required" | "additionalProperties")
    });
    schema.insert("type".into(), "object".into());
    schema.entry("properties").or_insert(json!({}));
    let mut schema = Value::Object(schema);
    finish(&mut schema);
    (schema, copier.aliases)
}

struct Copier<'a> {
    root: &'a Value,
    budget: usize,
    /// The schemas that enclose the one being copied.
    open: Vec<&'a Value>,
    aliases: Aliases,
}

impl<'a> Copier<'a> {
    /// Once something does not fit, nothing else does, so no long value is measured over and over.
    fn afford(&mut self, bytes: usize) -> bool {
        self.budget = self.budget.saturating_sub(bytes);
        self.budget > 0
    }

    fn keep(&mut self, value: &Value) -> Option<Value> {
        (self.budget > 0 && self.afford(value.to_string().len())).then(|| value.clone())
    }

    fn copy(&mut self, source: &'a Value) -> Schema {
        let mut schema = Schema::new();
        if !self.afford(VISIT_BYTES) {
            return schema;
        }
        schema.extend(self.types(&source["type"]).map(|types| ("type".into(), types)));
        if self.open.iter().any(|open| std::ptr::eq(*open, source)) {
            schema.insert("description".into(), "Nested: the same shape as the value around it.".into());
        } else if self.open.len() < DEEPEST {
            self.open.push(source);
            self.copy_constraints(source, &mut schema);
            self.copy_properties(source, &mut schema);
            self.copy_items(source, &mut schema);
            self.copy_combinators(source, &mut schema);
            self.open.pop();
        }
        schema
    }

    fn types(&mut self, types: &Value) -> Option<Value> {
        let known = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
        let valid = match types {
            Value::Array(names) => (1..=TYPES.len()).contains(&names.len()) && names.iter().all(known),
            name => known(name),
        };
        valid.then(|| types.clone())
    }

    fn copy_constraints(&mut self, source: &Value, schema: &mut Schema) {
        let prose = [&source["description"], &source["title"]].into_iter().find(|text| text.is_string());
        let mut description: Vec<_> =
            prose.and_then(|text| Some(self.keep(text)?.as_str()?.to_owned())).into_iter().collect();
        for key in HINTS {
            description
                .extend(source.get(key).and_then(|value| self.keep(value)).map(|value| format!("({key}: {value})")));
        }
        if !description.is_empty() {
            schema.insert("description".into(), description.join(" ").into());
        }
        let choices = match (source.get("const"), source["enum"].as_array()) {
            (Some(only), _) => self.keep(only).map(|only| json!([only])),
            (None, Some(choices)) if !choices.is_empty() => self.keep(&source["enum"]),
            _ => None,
        };
        schema.extend(choices.map(|choices| ("enum".into(), choices)));
        for key in BOUNDS.into_iter().filter(|key| source[key].is_number()).chain(["default"]) {
            schema.extend(source.get(key).and_then(|value| self.keep(value)).map(|value| (key.into(), value)));
        }
    }

    fn copy_properties(&mut self, source: &'a Value, schema: &mut Schema) {
        if let Some(declared) = source["properties"].as_object() {
            let mut properties = Schema::new();
            for (key, property) in declared {
                if !self.afford(key.len() + 1) {
                    break;
                }
                if property == false {
                    continue;
                }
                let name = self.aliases.name_for(key);
                let mut property = self.copy(property);
                if name != *key {
                    let rest = property.get("description").and_then(Value::as_str).unwrap_or_default();
                    property.insert("description".into(), format!("{key}: {rest}").trim_end_matches([':', ' ']).into());
                }
                properties.insert(name, property.into());
            }
            schema.entry("type").or_insert("object".into());
            schema.insert("properties".into(), properties.into());
        }
        if let Some(Value::Array(required)) = source.get("required").and_then(|required| self.keep(required)) {
            let names = required.iter().filter_map(Value::as_str).map(|key| self.aliases.name_for(key));
            schema.insert("required".into(), names.collect());
        }
        let others = match &source["additionalProperties"] {
            others @ Value::Object(_) => self.copy(others).into(),
            // Beside `patternProperties`, which is left out, `false` would forbid what the page allows.
            Value::Bool(allowed) if source.get("patternProperties").is_none() => Value::Bool(*allowed),
            _ => return,
        };
        schema.insert("additionalProperties".into(), others);
    }

    fn copy_items(&mut self, source: &'a Value, schema: &mut Schema) {
        let items = match (source["prefixItems"].as_array(), &source["items"]) {
            (Some(tuple), _) | (None, Value::Array(tuple)) if !tuple.is_empty() => {
                json!({ "anyOf": self.copy_each(tuple) })
            }
            (_, items @ Value::Object(_)) => self.copy(items).into(),
            _ => return,
        };
        schema.insert("items".into(), items);
    }

    fn copy_combinators(&mut self, source: &'a Value, schema: &mut Schema) {
        if let Some(target) = source["$ref"].as_str().and_then(|reference| self.resolve(reference)) {
            merge(schema, self.copy(target));
        }
        for part in self.copy_each(source["allOf"].as_array().map_or(&[], Vec::as_slice)) {
            merge(schema, part);
        }
        if let Some(alternatives) = source["anyOf"].as_array().or(source["oneOf"].as_array()) {
            schema.insert("anyOf".into(), self.copy_each(alternatives).into());
        }
    }

    fn copy_each(&mut self, sources: &'a [Value]) -> Vec<Schema> {
        sources.iter().map_while(|source| (self.budget > 0).then(|| self.copy(source))).collect()
    }

    fn resolve(&mut self, reference: &str) -> Option<&'a Value> {
        let pointer = reference.strip_prefix('#').filter(|pointer| self.afford(pointer.len() / 4))?;
        self.root.pointer(&percent_decode_str(pointer).decode_utf8().ok()?)
    }
}

/// Adds what `other` says to `schema`, which wins where both speak.
fn merge(schema: &mut Schema, other: Schema) {
    for (key, value) in other {
        match (schema.get_mut(&key), value) {
            (Some(Value::Object(ours)), Value::Object(theirs)) if key == "properties" => {
                for (name, property) in theirs {
                    ours.entry(name).or_insert(property);
                }
            }
            (Some(Value::Array(ours)), Value::Array(theirs)) if key == "required" => ours.extend(theirs),
            (Some(_), _) => {}
            (None, value) => drop(schema.insert(key, value)),
        }
    }
}

/// Turns a choice between objects into one object with all their properties, requiring what each of them requires.
fn flatten_alternatives(schema: &mut Schema) {
    let Some(Value::Array(alternatives)) = schema.shift_remove("anyOf") else { return };
    let mut variants = Map::new();
    let mut required: Option<Vec<Value>> = None;
    for alternative in alternatives {
        let Value::Object(mut alternative) = alternative else { continue };
        flatten_alternatives(&mut alternative);
        let own = alternative.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        required.get_or_insert_with(|| own.clone()).retain(|name| own.contains(name));
        for (name, property) in alternative.get("properties").and_then(Value::as_object).into_iter().flatten() {
            if let Value::Array(seen) = variants.entry(name).or_insert(json!([]))
                && !seen.contains(property)
            {
                seen.push(property.clone());
            }
        }
    }
    for seen in variants.values_mut() {
        *seen = if seen.get(1).is_some() { json!({ "anyOf": seen.take() }) } else { seen[0].take() };
    }
    merge(schema, Schema::from_iter([("properties".into(), variants.into()), ("required".into(), required.into())]));
}

/// Repairs what can only be judged once all parts are merged.
fn finish(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    let is_array =
        |types: &Value| types == "array" || types.as_array().is_some_and(|all| all.contains(&"array".into()));
    if schema.get("type").is_some_and(is_array) {
        schema.entry("items").or_insert(json!({}));
    }
    if let Some(Value::Array(required)) = schema.shift_remove("required") {
        let properties = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
        let required: Vec<_> = properties.filter(|name| required.iter().any(|other| other == *name)).cloned().collect();
        schema.insert("required".into(), required.into());
    }
    schema.retain(|key, value| key == "default" || value.as_array().is_none_or(|list| !list.is_empty()));
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(finish),
            ("anyOf", Value::Array(alternatives)) => alternatives.iter_mut().for_each(finish),
            ("items" | "additionalProperties", inner) => finish(inner),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn simple(schema: Value) -> Value {
        simplify(Some(&schema)).0
    }

    #[test]
    fn a_plain_schema_is_unchanged() {
        let schema = json!({
            "type": "object",
            "properties": { "size": { "type": "string", "enum": ["S", "M"] }, "n": { "type": "integer", "minimum": 1 } },
            "required": ["size"],
            "additionalProperties": false,
        });
        assert_eq!(simple(schema.clone()), schema);
    }

    #[test]
    fn references_are_inlined_until_they_recur() {
        let schema = simple(json!({
            "properties": { "tree": { "$ref": "#/$defs/a%20node" } },
            "$defs": { "a node": { "type": "object", "properties": { "child": { "$ref": "#/$defs/a%20node" } } } },
        }));
        let child = &schema["properties"]["tree"]["properties"]["child"];
        assert_eq!(child["type"], "object");
        assert_eq!(child.get("properties"), None);
    }

    #[test]
    fn a_choice_at_the_root_becomes_one_object() {
        let schema = simple(json!({ "type": "object", "oneOf": [
            { "properties": { "by": { "const": "id" }, "id": { "type": "string" } }, "required": ["by", "id"] },
            { "properties": { "by": { "const": "date" } }, "required": ["by"] },
        ] }));
        let properties =
            json!({ "by": { "anyOf": [{ "enum": ["id"] }, { "enum": ["date"] }] }, "id": { "type": "string" } });
        assert_eq!(schema, json!({ "type": "object", "properties": properties, "required": ["by"] }));
    }

    #[test]
    fn refused_property_names_get_stand_ins_that_are_turned_back() {
        let original = json!({ "properties": { "имя": {}, "код": {} }, "required": ["код"] });
        let (schema, aliases) = simplify(Some(&original));
        let names: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
        assert!(names.iter().all(|name| name.is_ascii()));
        assert_eq!(schema["required"], json!([names[1]]));
        assert_eq!(schema["properties"][names[0]]["description"], "имя");
        assert_eq!(aliases.restore(json!({ names[0]: [{ names[1]: 1 }] })), json!({ "имя": [{ "код": 1 }] }));
    }

    #[test]
    fn references_cannot_multiply_the_size() {
        let mut definitions = Map::from_iter([("0".into(), json!({ "description": "x".repeat(10_000) }))]);
        for level in 1..7 {
            let below = json!({ "$ref": format!("#/$defs/{}", level - 1) });
            definitions.insert(level.to_string(), json!({ "anyOf": vec![below; 50] }));
        }
        let original = json!({ "properties": { "a": { "$ref": "#/$defs/6" } }, "$defs": definitions });
        assert!(simple(original.clone()).to_string().len() < 3 * original.to_string().len());
    }
}
