//! A call in a scenario. It is checked as stage 1 checks any call, and then answered on the spot: no page hears of it,
//! nobody is asked, and the log does not get it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    action, arguments,
    outcome::{Failure, Outcome},
    policy::Rules,
    request::{CallRequest, Finished, Target},
    service::Calls,
    stages::bind,
};
use crate::{
    db::Tx,
    error::Result,
    pages::Function,
    protocol::{Call, CallStatus, Manifest, SiteKey, Visitor},
};

/// Stands in for the visitor's page.
pub struct StandInPage {
    pub url: String,
    pub functions: Vec<Arc<Function>>,
}

impl Calls {
    /// With the site's policy applied.
    pub async fn functions_of_stand_in(&self, site: &SiteKey, page: &StandInPage) -> Result<Vec<Manifest>> {
        let (site, declared) = (site.clone(), page.functions.clone());
        let offer = move |tx: &Tx| {
            let mut offered = Vec::new();
            for declared in &declared {
                let function = Rules::read(tx, &site, &declared.manifest.name)?.apply(declared);
                offered.extend(function.ok().map(|function| function.full_manifest()));
            }
            Ok(offered)
        };
        self.db.read(offer).await
    }

    /// `answer` takes the place of the page's handler. A tool on the server must bring a stand-in as its own.
    pub async fn rehearse(
        &self,
        request: CallRequest,
        site: &SiteKey,
        visitor: &Visitor,
        page: Option<&StandInPage>,
        answer: impl FnOnce(&Value) -> Outcome,
    ) -> Result<Finished> {
        let (key, name) = (site.clone(), request.name.clone());
        let rules = self.db.look_up(move |tx| Rules::read(tx, &key, &name)).await?.towards(&request.target);
        let user = visitor.user.as_ref().map(|user| user.id.clone());
        let call = bind::new_call(&request, site, &visitor.id, user);
        let mut finished =
            Finished { call, sensitive: rules.sensitive() || request.sensitive, arguments_dropped: false };
        let oversize = arguments::oversize(&request.arguments);
        if oversize.is_some() {
            finished.call.arguments = Arc::default();
        }
        let outcome = match (&request.target, page) {
            (Target::Server(tool), _) => {
                match bind::to_server(tool, &request, &mut finished.call, &rules, oversize).await {
                    Ok(handler) => handler().await,
                    Err(failure) => Err(failure),
                }
            }
            (_, Some(page)) => {
                admit(&mut finished, &request, page, &rules, oversize).await.and_then(|given| answer(&given))
            }
            (_, None) => Err(Failure::no_page()),
        };
        conclude(&mut finished.call, outcome);
        Ok(finished)
    }
}

/// Returns the arguments that the handler gets.
async fn admit(
    Finished { call, sensitive, arguments_dropped }: &mut Finished,
    request: &CallRequest,
    page: &StandInPage,
    rules: &Rules,
    oversize: Option<String>,
) -> Result<Arc<Value>, Failure> {
    call.page_url = Some(page.url.clone());
    let declared = page.functions.iter().find(|function| function.manifest.name == request.name);
    let declared = declared.ok_or_else(|| Failure::undeclared(&request.name))?;
    *sensitive |= declared.manifest.sensitive;
    if declared.manifest.ready_made {
        action::begin(call, None);
    }
    let function = rules.admit(declared, &request.caller)?;
    arguments::validate(&function, &request.arguments, oversize).await?;
    *arguments_dropped = function.schema.is_none() && *request.arguments != json!({});
    Ok(if *arguments_dropped { json!({}).into() } else { request.arguments.clone() })
}

fn conclude(call: &mut Call, outcome: Outcome) {
    (call.approval, call.duration_ms) = (None, Some(0));
    match outcome {
        Ok(result) => (call.status, call.result) = (CallStatus::Ok, result.into()),
        Err(failure) => (call.status, call.error) = (failure.status, Some(failure.error)),
    }
    action::conclude(call);
}
