//! `plan`: a dry run of the controller against the live cluster, with every write recorded here instead of sent.

mod report;
mod step;

use std::{collections::HashMap, process::ExitCode, sync::OnceLock};

use anyhow::bail;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::step::Step;
use crate::{
    Api, ApiError, Key, Kind, Object, Process,
    runtime::client::{DryRunHook, Remark, Verb, Write},
};

/// The exit code of a plan that could not be made; 0 and 1 say whether anything would change.
pub const FAILED: u8 = 2;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "plan")]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Default)]
pub(crate) struct DryRun {
    steps: Mutex<Vec<Step>>,
    reasons: Mutex<HashMap<(Kind, Key), String>>,
    /// Objects as the writes so far would have left them; `None` if deleted.
    staged: Mutex<HashMap<(Kind, Key), Option<Value>>>,
    /// A controller carries on after a failed read, but a plan that missed something must not be shown as complete.
    failed_reads: Mutex<Vec<String>>,
    /// Our own annotation, whose digests would drown the changes that matter.
    bookkeeping: OnceLock<&'static str>,
}

impl DryRunHook for DryRun {
    fn write<'a>(&'a self, api: &'a Api, write: Write) -> BoxFuture<'a, Result<Object, ApiError>> {
        Box::pin(self.record(api, write))
    }

    fn staged(&self, kind: Kind, key: &Key) -> Option<Result<Option<Object>, ApiError>> {
        self.staged.lock().get(&(kind, key.clone())).map(|staged| staged.as_ref().map(reply).transpose())
    }

    fn remark(&self, remark: Remark<'_>) {
        match remark {
            Remark::Reason(kind, key, why) => _ = self.reasons.lock().insert((kind, key.clone()), why),
            Remark::Unchanged(kind, key) => self.steps.lock().push(Step::nothing(kind, key)),
            Remark::Attempt(kind, key, what) => self.steps.lock().push(Step::attempt(kind, key, what)),
            Remark::Bookkeeping(annotation) => _ = self.bookkeeping.set(annotation),
            Remark::ReadFailed(error) => self.failed_reads.lock().push(error.to_string()),
        }
    }
}

impl DryRun {
    /// Runs `passes` once the caches have synced, prints what they would have written, and exits like `kubectl diff`.
    pub(crate) async fn run(
        &self,
        process: &Process,
        args: &Args,
        passes: impl Future<Output = anyhow::Result<()>>,
    ) -> anyhow::Result<ExitCode> {
        tokio::select! {
            result = async { process.synced().await?; passes.await } => result?,
            () = process.stopped() => bail!("interrupted"),
        }
        if let Some(error) = self.failed_reads.lock().first() {
            bail!("cannot make a whole plan, because a read failed: {error}");
        }
        report::print(&self.steps.lock(), args.output == Format::Json)
    }

    /// Answers as the server would, as far as a read can tell.
    async fn record(&self, api: &Api, write: Write) -> Result<Object, ApiError> {
        let Write { verb, kind, key, subresource, body } = write;
        let body: Value = serde_json::from_slice(&body).map_err(ApiError::malformed)?;
        if kind.plural == "events" {
            return reply(&body);
        }
        let id = (kind, key.clone());
        let staged = self.staged.lock().get(&id).cloned();
        let before = match staged {
            Some(staged) => staged,
            None => api.get(kind, &key).await?.map(|live| live.value()),
        };
        let refusal = |code, reason, text| Err(ApiError::refusal(code, reason, format!("{kind} {key} {text}")));
        let after = match (verb, &before) {
            (Verb::Create, Some(_)) if subresource.is_empty() => {
                return refusal(409, "AlreadyExists", "already exists");
            }
            (Verb::Create, None) if subresource.is_empty() => {
                Some(patched(body, &json!({"metadata": {"uid": "planned"}})))
            }
            (_, None) => return refusal(404, "NotFound", "does not exist"),
            (Verb::Create, Some(_)) => before.clone(),
            (Verb::Update, Some(before)) if subresource.is_empty() => {
                Some(patched(body, &json!({"status": before["status"]})))
            }
            (Verb::Update, Some(before)) => {
                let without_status = patched(before.clone(), &json!({"status": null}));
                Some(patched(without_status, &json!({"status": body["status"]})))
            }
            (Verb::Patch(_), Some(before)) => Some(patched(before.clone(), &body)),
            (Verb::Delete, Some(before)) if before["metadata"]["uid"] != body["preconditions"]["uid"] => {
                return refusal(409, "Conflict", "has been replaced");
            }
            (Verb::Delete, Some(before)) => {
                let held = before["metadata"]["finalizers"].as_array().is_some_and(|list| !list.is_empty());
                held.then(|| {
                    patched(before.clone(), &json!({"metadata": {"deletionTimestamp": crate::conditions::now()}}))
                })
            }
        };
        let reason = self.reasons.lock().remove(&id);
        let answer = reply(after.as_ref().unwrap_or(&json!({})))?;
        // Taking the last finalizer off an object that is being deleted is what deletes it, and its pods.
        let gone = matches!(verb, Verb::Update | Verb::Patch(_)) && answer.meta.gone;
        if !gone || !self.steps.lock().iter().any(|step| step.deletes(kind, &key)) {
            let verb = if gone { Verb::Delete } else { verb };
            let mut step = Step::of(api, verb, kind, &key, (before.as_ref(), after.as_ref()), reason).await;
            if let Some(annotation) = self.bookkeeping.get() {
                step.leave_out(annotation);
            }
            self.steps.lock().push(step);
        }
        self.staged.lock().insert(id, after.filter(|_| !gone));
        Ok(answer)
    }
}

fn reply(object: &Value) -> Result<Object, ApiError> {
    Object::parse(&object.to_string()).map_err(ApiError::malformed)
}

/// A JSON merge patch.
fn patched(target: Value, patch: &Value) -> Value {
    let Value::Object(changes) = patch else { return patch.clone() };
    let mut fields = if let Value::Object(fields) = target { fields } else { serde_json::Map::new() };
    for (name, change) in changes {
        let old = fields.remove(name).unwrap_or_default();
        if !change.is_null() {
            fields.insert(name.clone(), patched(old, change));
        }
    }
    fields.into()
}
