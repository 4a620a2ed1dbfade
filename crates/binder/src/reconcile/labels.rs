//! The labels that make a pod a sharer of its groups.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use controller_core::Patch;
use serde_json::{Value, json};

use crate::attempt::Attempt;
use crate::context::POD;
use crate::names;
use crate::view::{Needs, Request};

const CONFLICTS: usize = 5;

type Labels = BTreeMap<String, String>;

pub(super) fn wanted(request: &Request, needs: &Needs) -> Result<Labels> {
    if request.groups.is_empty() {
        return Ok(Labels::new());
    }
    ensure!(!request.groups.iter().any(String::is_empty), "spec.selectedGPUGroups has an empty entry");
    let devices = needs.device_count.as_deref().map_or(Ok(1), |text| {
        let about = || format!("the pod's annotation {} is {text:?}, not an integer", names::DEVICE_COUNT_ANNOTATION);
        text.parse::<i64>().ok().with_context(about)
    })?;
    // The plain label has room for one group, and a group without its label would be released under the pod.
    let several = devices > 1 || request.groups.len() > 1;
    let key = |group| if several { format!("{}{group}", names::GROUP_LABEL_PREFIX) } else { names::GROUP_LABEL.into() };
    Ok(request.groups.iter().map(|group| (key(group), group.clone())).collect())
}

/// Makes these the pod's only group labels. The version precondition keeps the patch off a pod that is bound by now.
pub(super) async fn set(attempt: &mut Attempt, wanted: &Labels) -> Result<()> {
    let (ctx, key) = (&attempt.ctx, attempt.pod.id.key());
    let mut newer = ctx.pods.get(&key).filter(|cached| cached.id.version > attempt.pod.id.version);
    for _ in 0..CONFLICTS {
        if let Some(pod) = newer.take() {
            ensure!(pod.id.uid == attempt.pod.id.uid, "the pod was replaced");
            ensure!(!pod.is_bound(), "the pod was bound meanwhile");
            attempt.pod = pod;
        }
        let id = &attempt.pod.id;
        let stale = attempt.pod.group_labels().map(|(key, _)| (key, Value::Null));
        let labels: BTreeMap<_, _> =
            stale.chain(wanted.iter().map(|(key, group)| (key.as_str(), json!(group)))).collect();
        if labels.is_empty() {
            return Ok(());
        }
        let patch = json!({"metadata": {"uid": id.uid, "resourceVersion": id.version.to_string(), "labels": labels}});
        match ctx.api.patch(POD, &key, "", Patch::Merge, &patch).await {
            Ok(reply) => {
                attempt.pod = ctx.record_pod(&reply)?;
                return Ok(());
            }
            Err(error) if error.is_conflict() => {
                newer = Some(ctx.read_pod(&key).await?.context("the pod was deleted")?)
            }
            Err(error) => return Err(error).context("cannot set the pod's GPU group labels"),
        }
    }
    bail!("cannot set the pod's GPU group labels: the pod keeps changing")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::decode;

    fn keys(groups: &[&str], count: Option<&str>) -> Result<Vec<String>> {
        let request =
            decode(json!({"metadata": {}, "spec": {"receivedResourceType": "Fraction", "selectedGPUGroups": groups}}));
        let needs = Needs { device_count: count.map(Into::into), ..Needs::default() };
        Ok(wanted(&request, &needs)?.into_keys().collect())
    }

    #[test]
    fn the_form_follows_the_number_of_devices() {
        assert_eq!(keys(&["a"], None).unwrap(), ["runai-gpu-group"]);
        assert_eq!(keys(&["a"], Some("1")).unwrap(), ["runai-gpu-group"]);
        assert_eq!(keys(&["a"], Some("2")).unwrap(), ["runai-gpu-group/a"]);
        assert_eq!(keys(&["a", "b"], None).unwrap(), ["runai-gpu-group/a", "runai-gpu-group/b"]);
    }

    #[test]
    fn bad_input_is_named() {
        assert!(keys(&["a"], Some("1.5")).unwrap_err().to_string().contains(r#"gpu-fraction-num-devices is "1.5""#));
        assert!(keys(&[""], None).unwrap_err().to_string().contains("selectedGPUGroups"));
    }
}
