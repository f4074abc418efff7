use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    agent::{Offer, Tool, ToolId},
    flows::context::{Context, Stop},
    knowledge::Passage,
};

pub const SEARCH_TOOL: &str = "search_knowledge";
pub const ID: ToolId = ToolId::Builtin(SEARCH_TOOL);

const DESCRIPTION: &str = "Search the site's help articles. Use it for any question about the business, its products \
    or its policies.";
const GUIDANCE: &str = "Search the help articles before you answer a question or give up on it. Links to those that you \
    answer from are added to your answer, so do not list your sources. If the articles do not cover the question, say \
    so instead of guessing.";

/// Lets an AI agent search the site's articles. Its answer then ends with links to those that it draws on.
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
        let query =
            json!({ "type": "string", "description": "The question, or its key words, in the articles' language." });
        let parameters = json!({ "type": "object", "properties": { "query": query }, "required": ["query"] });
        offer.tools.push(Tool { id: ID, description: DESCRIPTION.into(), parameters: Some(parameters) });
        offer.instructions += &format!("\n\n{GUIDANCE}");
    }

    /// Adds what it finds to `shown`.
    pub async fn call(
        &self,
        context: &mut Context<'_>,
        arguments: &Value,
        shown: &mut Vec<Passage>,
    ) -> Result<String, Stop> {
        let Some(query) = arguments["query"].as_str() else {
            return Ok("Error: `query` must be text.".into());
        };
        let found = context.engine.finder.search(&context.run.site, query, self.passages).await?;
        context.step.sources.extend(found.iter().map(|passage| passage.article.title.clone()));
        if found.is_empty() {
            return Ok("No article matches. Try other words, or say that you do not know.".into());
        }
        let quote = |Passage { article, heading, text }: &Passage| json!({ "article": article.title, "url": article.url, "heading": heading, "text": text });
        let quoted = found.iter().map(quote).collect::<Value>().to_string();
        shown.extend(found);
        Ok(quoted)
    }
}
