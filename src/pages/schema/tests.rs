use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Map, json};

use super::*;

fn schema(source: Value) -> Schema {
    Schema::new(source).unwrap().expect("an object schema")
}

fn refusal(source: Value) -> String {
    Schema::new(source).err().expect("the schema is refused")
}

fn with_property(property: Value) -> Value {
    json!({"type": "object", "properties": {"a": property}})
}

fn with_pattern(pattern: &str) -> Value {
    with_property(json!({"type": "string", "pattern": pattern}))
}

#[test]
fn anything_but_an_object_schema_means_no_arguments() {
    for source in [json!({}), json!(true), json!("text"), json!([]), json!({"type": "string"})] {
        assert!(Schema::new(source).unwrap().is_none());
    }
    assert!(Schema::new(json!({"properties": {}})).unwrap().is_some());
}

#[test]
fn errors_name_their_field_and_not_its_value() {
    let schema = schema(json!({"required": ["a/b"], "properties": {"n": {"type": "integer"}}}));
    let errors = schema.check_now(&json!({"n": "4111"}));
    let mut paths: Vec<_> = errors.iter().map(|error| error.path.as_str()).collect();
    paths.sort();
    assert_eq!(paths, ["/a~1b", "/n"]);
    assert!(errors.iter().all(|error| !error.message.contains("4111")));
}

#[test]
fn the_draft_is_2020_12_unless_an_earlier_one_is_named() {
    let tuple = json!({"a": {"items": [{"type": "string"}]}});
    let draft_7 = schema(json!({"$schema": "http://json-schema.org/draft-07/schema#", "properties": tuple}));
    assert_eq!(draft_7.check_now(&json!({"a": [1]})).len(), 1);
    let unknown = schema(json!({"$schema": "https://example.com/s", "properties": {"a": {"prefixItems": [false]}}}));
    assert_eq!(unknown.check_now(&json!({"a": [1]})).len(), 1);
}

#[test]
fn levels_and_nodes_are_limited_exactly() {
    let nested = |levels| (1..levels).fold(json!({"type": "object"}), |inner, _| with_property(inner));
    schema(nested(32));
    assert!(refusal(nested(33)).contains("32 levels"));
    let wide = |count| json!({"properties": (1..count).map(|n| (format!("p{n}"), json!({}))).collect::<Map<_, _>>()});
    schema(wide(2_000));
    assert!(refusal(wide(2_001)).contains("2000 subschemas"));
}

#[test]
fn refs_that_multiply_are_counted_as_followed() {
    let mut definitions = Map::from_iter([("d0".to_owned(), json!({"type": "string"}))]);
    for n in 1..=12 {
        let before = json!({"$ref": format!("#/$defs/d{}", n - 1)});
        definitions.insert(format!("d{n}"), json!({"anyOf": [before, before]}));
    }
    let source = json!({"$defs": definitions, "properties": {"a": {"$ref": "#/$defs/d12"}}});
    assert!(refusal(source).contains("2000 subschemas"));
}

#[test]
fn only_local_refs_are_followed() {
    for reference in ["http://127.0.0.1:1/schema", "file:///schema.json", "other.json#/a"] {
        assert!(refusal(with_property(json!({"$ref": reference}))).contains("local"));
    }
    assert!(refusal(with_property(json!({"$ref": "#/$defs/gone"}))).contains("names nothing"));
    assert!(refusal(with_property(json!({"$id": "urn:x", "$ref": "#"}))).contains("$id"));
    let anchored = json!({"$defs": {"n": {"$anchor": "n", "type": "number"}}, "properties": {"a": {"$ref": "#n"}}});
    assert_eq!(schema(anchored).check_now(&json!({"a": "x"})).len(), 1);
}

#[test]
fn recursive_schemas_work() {
    let node = json!({"type": "object", "properties": {"children": {"items": {"$ref": "#/$defs/Node"}}}});
    let tree = schema(json!({"$ref": "#/$defs/Node", "$defs": {"Node": node}}));
    let grow = |leaf| (0..20).fold(leaf, |inner, _| json!({"children": [inner, {}]}));
    assert!(tree.check_now(&grow(json!({}))).is_empty());
    assert_eq!(tree.check_now(&grow(json!(7))).len(), 1);
}

#[test]
fn a_check_that_would_explode_is_refused() {
    let branch = json!({"properties": {"a": {"$ref": "#"}}});
    let forking = schema(json!({"type": "object", "anyOf": [branch, branch]}));
    let deep = (0..40).fold(json!(0), |inner, _| json!({"a": inner}));
    assert!(forking.check_now(&deep)[0].message.contains("too long"));
    assert!(forking.check_now(&json!({"a": {"a": {}}})).is_empty());
    let looping = schema(json!({"type": "object", "allOf": [{"$ref": "#"}]}));
    assert!(looping.check_now(&json!({}))[0].message.contains("too long"));
}

#[test]
fn patterns_that_people_and_libraries_write_work() {
    let long = "x".repeat(10_000);
    for (pattern, valid, invalid) in [
        (
            r"^(?!\.)(?!.*\.\.)([\w'+\-\.]*)[\w+-]@([a-z\d][a-z\d\-]*\.)+[a-z]{2,}$",
            "a.b@example.com",
            "a..b@example.com",
        ),
        (r"^(?=.{1,253}$)[a-z](?:[a-z-]{0,61}[a-z])?(?:\.[a-z](?:[a-z-]{0,61}[a-z])?)*$", "shop.example.com", "-a"),
        (r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,3}|(?=[\d.]{1,6}0*$)\d{0,3}\.\d{0,2}0*$)$", "12.50", "."),
        (r"^(\p{Extended_Pictographic}|\p{Emoji_Component})+$", "🙂", "a"),
        (r"^\p{L}{1,100}$", "Корзина", "1"),
        (r"^(?!\s*$).+", &long, "  "),
        (r"^.{1,10000}$", &long, ""),
        (r"^(a)\1\b", "aa b", "ab"),
    ] {
        let schema = schema(with_pattern(pattern));
        assert!(schema.check_now(&json!({"a": valid})).is_empty(), "{pattern}");
        assert_eq!(schema.check_now(&json!({"a": invalid}))[0].path, "/a", "{pattern}");
    }
}

#[test]
fn patterns_that_only_browsers_take_mean_what_they_mean_there() {
    for (pattern, valid, invalid) in [
        (r"^[\w-\.]+@([\w-]+\.)+[\w-]{2,4}$", "a-b.c@example.com", "a,b@example.com"),
        (r"^[+-\d\s-()]{3,}$", "+1 (2)-3", "1,2"),
        (r"^{{\w+}}$", "{{name}}", "{name}"),
        (r"^\€\d{1,3}]$", "€12]", "€1234]"),
        (r"^\p{Lu}[\d-x]$", "Я-", "Яw"),
    ] {
        let schema = schema(with_pattern(pattern));
        assert!(schema.check_now(&json!({"a": valid})).is_empty(), "{pattern}");
        assert_eq!(schema.check_now(&json!({"a": invalid}))[0].path, "/a", "{pattern}");
    }
    let data = json!({"pattern": r"[\w-.]"});
    let keyed = schema(json!({
        "properties": {"default": data},
        "patternProperties": {r"^x[\w-.]$": {"const": data}},
    }));
    assert!(keyed.check_now(&json!({"default": "-", "x.": data})).is_empty());
    assert_eq!(keyed.check_now(&json!({"default": ",", "x.": 1})).len(), 2);
    assert!(refusal(with_pattern(r"([\w-.]")).contains(r"([\\w-.]"), "the error quotes what the page wrote");
}

#[test]
fn costly_patterns_are_refused_before_they_are_compiled() {
    let many = (0..300).map(|n| (format!("p{n}"), json!({"pattern": format!(r"\p{{L}}{{150}}{n}")})));
    assert!(refusal(json!({"properties": many.collect::<Map<_, _>>()})).contains("patterns"));
    assert!(refusal(with_pattern("((a{1000}){1000}){1000}")).contains("patterns"));
    assert!(refusal(with_pattern("(?=((?=.*x).)*y)")).contains("look-around"));
    assert!(refusal(with_pattern("(")).contains("not a regular expression"));
    let rescanning = schema(with_pattern("((?=.*x).)*y"));
    assert!(rescanning.check_now(&json!({"a": "a".repeat(60_000)}))[0].message.contains("too long"));
}

fn any_schema() -> impl Strategy<Value = Value> {
    let leaves = vec![
        json!(true),
        json!(false),
        json!({"$ref": "#"}),
        json!({"$ref": "#/properties/a"}),
        json!({"type": "string", "pattern": "^(a+)+$"}),
        json!({"enum": [1, "a", {"a": []}]}),
        json!({"uniqueItems": true, "required": ["a"]}),
    ];
    let single = ["items", "not", "if", "else", "contains", "additionalProperties", "unevaluatedProperties"];
    prop::sample::select(leaves).prop_recursive(6, 40, 3, move |inner| {
        prop_oneof![
            (prop::sample::select(single.to_vec()), inner.clone()).prop_map(|(keyword, one)| json!({keyword: one})),
            (prop::sample::select(vec!["anyOf", "allOf", "oneOf"]), prop::collection::vec(inner.clone(), 1..4))
                .prop_map(|(keyword, several)| json!({keyword: several})),
            inner.prop_map(with_property),
        ]
    })
}

fn any_value() -> impl Strategy<Value = Value> {
    prop::sample::select(vec![json!(1), json!("a"), json!("aaaab"), json!(null)]).prop_recursive(6, 30, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            inner.prop_map(|a| json!({"a": a}))
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_guard_refuses_for_cost_or_agrees_with_the_validator(property in any_schema(), value in any_value()) {
        let (source, arguments) = (with_property(property), json!({"a": value}));
        let schema = schema(source.clone());
        let errors = schema.check_now(&arguments);
        match schema.compile().outline.ticks_to_check(&arguments, MOST_TICKS) {
            Some(_) => prop_assert_eq!(errors.is_empty(), jsonschema::is_valid(&source, &arguments)),
            None => prop_assert!(errors[0].message.contains("too long")),
        }
    }
}
