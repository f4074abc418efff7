use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    agent::{Offer, Tool, ToolId},
    flows::context::{Context, Stop},
    knowledge::{self, Passage},
};

pub const ID: ToolId = ToolId::Builtin("search_knowledge");

const DESCRIPTION: &str = "Search the site's help articles. Use it for any question about the business, its products \
    or its policies.";
const GUIDANCE: &str = "When you answer from a help article, name it as your source, as a link if it has a URL. If the \
    articles do not cover the question, say so instead of guessing.";

/// Lets an AI agent search the site's articles, and tells it to name its source.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    /// How many passages one search gives the model.
    #[serde(default = "default_passages")]
    #[schemars(range(min = 1, max = 10))]
    passages: usize,
}

fn default_passages() -> usize {
    4
}

impl Knowledge {
    pub fn add_to(&self, offer: &mut Offer) {
        let query = json!({ "type": "string", "description": "A few key words, in the articles' language." });
        let parameters = json!({ "type": "object", "properties": { "query": query }, "required": ["query"] });
        offer.tools.push(Tool { id: ID, description: DESCRIPTION.into(), parameters: Some(parameters) });
        offer.instructions += &format!("\n\n{GUIDANCE}");
    }

    pub async fn call(&self, context: &mut Context<'_>, arguments: &Value) -> Result<String, Stop> {
        let Some(query) = arguments["query"].as_str().map(str::to_owned) else {
            return Ok("Error: `query` must be text.".into());
        };
        let (site, most) = (context.run.site.clone(), self.passages);
        let found = context.engine.db.search(move |tx| knowledge::search(tx, &site, &query, most)).await?;
        context.step.sources.extend(found.iter().map(|passage| passage.article.title.clone()));
        if found.is_empty() {
            return Ok("No article matches. Try other words, or say that you do not know.".into());
        }
        let quote = |Passage { article, heading, text }| json!({ "article": article.title, "url": article.url, "heading": heading, "text": text });
        Ok(found.into_iter().map(quote).collect::<Value>().to_string())
    }
}
