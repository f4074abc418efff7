//! Stage 1: finds the page and the function, and checks the caller and the arguments against them. It writes nothing.

use std::sync::Arc;

use serde_json::json;
use tokio::{task::yield_now, time::Instant};

use crate::{
    calls::{
        action, arguments,
        caller::Caller,
        log::{self, Neighbours},
        ongoing::{Binding, Destination, Ongoing},
        outcome::{Failure, Interruption},
        policy::Rules,
        request::{CallRequest, Target},
        server_tool::{Handler, ServerTool},
        service::Calls,
    },
    conversations::{Standing, standing_with},
    db::{Param, Tx},
    error::Result,
    pages::Line,
    protocol::{
        Approval, Call, CallErrorCode, CallId, CallStatus, PageId, SiteKey, Timestamp, VisitorId, limits, tool_name,
    },
};

pub struct Bound {
    /// A call that cannot be bound goes on with the reason, to be recorded as refused.
    pub destination: Result<Destination, Failure>,
    /// As this stage found it. None if other calls may stand in this one's way, which the next stage must then look into.
    pub conversation: Option<Standing>,
}

pub async fn to_destination(calls: Arc<Calls>, request: CallRequest) -> Result<(Ongoing, Bound)> {
    let (began, request) = (Instant::now(), Arc::new(request));
    let asked = request.clone();
    let (conversation, (rules, is_clear)) = calls.db.look_up(move |tx| look_up(tx, &asked)).await?;
    // Other calls make their look-ups next, while the processor still has SQLite's code in its cache.
    yield_now().await;
    request.caller.require_site(&conversation)?;
    let rules = rules.towards(&request.target);

    let call = new_call(&request, &conversation.site, &conversation.reach.visitor, conversation.user.clone());
    let sensitive = rules.sensitive() || request.sensitive;
    let mut ongoing = Ongoing {
        calls,
        request,
        call,
        sensitive,
        arguments_dropped: false,
        ready_made: false,
        must_confirm: false,
        grant: None,
        began,
        entry: None,
    };
    let oversize = arguments::oversize(&ongoing.call.arguments);
    if oversize.is_some() {
        ongoing.call.arguments = Arc::default();
    }
    let destination = bind(&mut ongoing, &conversation, &rules, oversize).await;
    Ok((ongoing, Bound { destination, conversation: is_clear.then_some(conversation) }))
}

/// Also says whether the way is clear: none of the visitor's pages can be full, and any idempotency key is new.
fn look_up(tx: &Tx, request: &CallRequest) -> Result<(Standing, (Rules, bool))> {
    let CallRequest { conversation, caller, name, idempotency_key, .. } = request;
    let member = caller.member().map(|member| &member.id);
    let as_tool = tool_name(name);
    let (key_column, params): (_, &[&dyn Param]) = match idempotency_key {
        Some(key) => (log::WITH_SAME_KEY, &[name, &member, key, &as_tool]),
        None => (", NULL AS with_same_key", &[name, &as_tool]),
    };
    let more = [&Rules::columns(params.len() + 1), log::PENDING_FOR_VISITOR, key_column].concat();
    standing_with(tx, conversation, &more, params, |row| {
        let Neighbours { pending, with_same_key } = Neighbours::from_row(row)?;
        Ok((Rules::from_row(row)?, pending < limits::PENDING_CALLS_PER_PAGE && with_same_key.is_none()))
    })
}

async fn bind(
    Ongoing { calls, request, call, sensitive, arguments_dropped, ready_made, must_confirm, .. }: &mut Ongoing,
    conversation: &Standing,
    rules: &Rules,
    oversize: Option<String>,
) -> Result<Destination, Failure> {
    request.caller.authorize(conversation, call.on_server)?;
    let named = match &request.target {
        Target::Server(tool) => {
            let handler = Box::pin(to_server(tool, request, call, rules, oversize)).await?;
            return Ok(Destination::Server(tool.function.clone(), handler));
        }
        Target::ActivePage => None,
        Target::Page(id) => Some(id),
        Target::Nowhere { after: CallErrorCode::Timeout } => return Err(Failure::skipped()),
        Target::Nowhere { .. } => return Err(Failure::no_page()),
    };
    let found = request.cancel.run_until_cancelled(calls.pages.find(&conversation.reach, named)).await;
    let found = found.ok_or_else(|| Interruption::Cancelled.before_release())?;
    let (page, functions) = found.ok_or_else(Failure::no_page)?;
    let line = Line::open(&calls.pages, page.key.clone());
    call.page_url = Some(page.url.to_string());

    let declared = functions.get(&request.name).cloned().ok_or_else(|| Failure::undeclared(&request.name))?;
    *sensitive |= declared.manifest.sensitive;
    if declared.manifest.ready_made {
        let known = name_of_ref(calls, call, &page.key.id).await;
        action::begin(call, known.as_deref());
    }
    let function = rules.admit(&declared, &request.caller)?;
    arguments::validate(&function, &request.arguments, oversize).await?;

    (*ready_made, *must_confirm) = (function.manifest.ready_made, function.manifest.confirm);
    call.confirm = *must_confirm;
    call.approval = rules.approvers_for(&request.caller).map(|approvers| Approval { approvers, decision: None });
    *arguments_dropped = function.schema.is_none() && *request.arguments != json!({});
    Ok(Destination::Page(Binding { line, declared, version: page.version }))
}

pub async fn to_server(
    tool: &ServerTool,
    request: &CallRequest,
    call: &mut Call,
    rules: &Rules,
    oversize: Option<String>,
) -> Result<Handler, Failure> {
    let function = rules.admit(&tool.function, &request.caller)?;
    if function.manifest.confirm {
        let message = "The site's policy wants the visitor asked first, which a tool on the server cannot do.";
        return Err(Failure::refused(CallErrorCode::NotAllowed, message));
    }
    arguments::validate(&function, &request.arguments, oversize).await?;
    call.approval = rules.approvers_for(&request.caller).map(|approvers| Approval { approvers, decision: None });
    tool.handler.clone()
}

/// The call can do without it, and a failure has been logged.
async fn name_of_ref(calls: &Calls, call: &Call, page: &PageId) -> Option<String> {
    let (conversation, page, id) = (call.conversation.clone(), page.clone(), action::ref_of(&call.arguments)?);
    calls.db.look_up(move |tx| action::name_of_ref(tx, &conversation, &page, &id)).await.ok()?
}

pub fn new_call(request: &CallRequest, site: &SiteKey, visitor: &VisitorId, user: Option<String>) -> Call {
    let (actor, run) = match &request.caller {
        Caller::Member { actor, .. } => (Some(actor), None),
        Caller::Run(run) => (None, Some(run)),
    };
    Call {
        id: CallId::generate(),
        site: site.clone(),
        conversation: request.conversation.clone(),
        visitor: visitor.clone(),
        user,
        name: request.name.clone(),
        arguments: request.arguments.clone(),
        summary: None,
        action: None,
        caller: request.caller.kind(),
        member: actor.map(|actor| actor.member.summary()),
        token: actor.and_then(|actor| actor.token.clone()),
        run: run.map(|run| run.run.clone()),
        flow_version: run.map(|run| run.edition),
        page_url: None,
        on_server: matches!(request.target, Target::Server(_)),
        approval: None,
        confirm: false,
        consented_at: None,
        status: CallStatus::Pending,
        result: Arc::default(),
        error: None,
        created_at: Timestamp::now(),
        duration_ms: None,
    }
}
