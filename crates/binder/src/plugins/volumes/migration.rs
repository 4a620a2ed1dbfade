//! Disks of the in-tree cloud plugins that a CSI driver now serves. They keep their old zone keys, which a node need
//! not carry any more, so kube-scheduler judges them by the driver's key. The binder has to reach the same verdict.

use anyhow::{Context as _, Result};
use controller_core::{Api, Key, Kind};
use k8s_openapi::api::storage::v1::CSINode;

use crate::plugins::selector::{Labels, Term};

const ZONE: &str = "topology.kubernetes.io/zone";
const OLD_ZONE: &str = "failure-domain.beta.kubernetes.io/zone";
const REGION: &str = "topology.kubernetes.io/region";
const OLD_REGION: &str = "failure-domain.beta.kubernetes.io/region";

/// The plugins whose topology kube-scheduler translates. Azure's, vSphere's and Portworx's stays as written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum InTree {
    Aws,
    Gce,
    Cinder,
}

impl InTree {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "kubernetes.io/aws-ebs" => Some(Self::Aws),
            "kubernetes.io/gce-pd" => Some(Self::Gce),
            "kubernetes.io/cinder" => Some(Self::Cinder),
            _ => None,
        }
    }

    /// The plugins that the node's kubelet has handed over to their CSI drivers.
    pub async fn migrated_on(api: &Api, node: &str) -> Result<Vec<Self>> {
        let found = api.get(Kind::of::<CSINode>(), &Key::cluster(node)).await;
        let found = found.with_context(|| format!("cannot read CSINode {node}"))?;
        let metadata = found.map(|found| found.field("metadata")).unwrap_or_default();
        let names = metadata["annotations"]["storage.alpha.kubernetes.io/migrated-plugins"].as_str();
        Ok(names.unwrap_or_default().split(',').filter_map(Self::named).collect())
    }

    fn zone_key(self) -> &'static str {
        match self {
            Self::Aws => "topology.ebs.csi.aws.com/zone",
            Self::Gce => "topology.gke.io/zone",
            Self::Cinder => "topology.cinder.csi.openstack.org/zone",
        }
    }

    /// A volume's node affinity in the driver's terms. Where it names no zone, the volume's labels do.
    pub fn translate(self, affinity: Option<&[Term]>, labels: &Labels) -> Option<Vec<Term>> {
        let mut terms = affinity.map_or_else(|| vec![Term::default()], <[Term]>::to_vec);
        let required = [ZONE, OLD_ZONE].into_iter().find(|key| terms.iter().any(|term| term.mentions(key)));
        let labelled = [ZONE, OLD_ZONE].into_iter().find(|key| labels.contains_key(*key));
        // A regional disk's label joins its zones with two underscores.
        let zones = labelled.and_then(|key| labels.get(key)).into_iter().flat_map(|zones| zones.split("__"));
        let zones: Vec<_> = zones.filter(|zone| !zone.is_empty()).map(str::to_owned).collect();
        if affinity.is_none() && zones.is_empty() {
            return None;
        }
        for term in &mut terms {
            match required {
                Some(key) => term.rename(key, self.zone_key()),
                None if !zones.is_empty() => term.require(self.zone_key(), zones.clone()),
                None => {}
            }
            if required.or(labelled) == Some(OLD_ZONE) {
                term.rename(OLD_REGION, REGION);
            }
        }
        Some(terms)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::view::decode;

    fn labels(pairs: &[(&str, &str)]) -> Labels {
        pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
    }

    #[test]
    fn zones_come_from_the_affinity_or_else_from_the_labels() {
        const CSI: &str = "topology.gke.io/zone";
        let node = labels(&[(CSI, "a"), (REGION, "r"), ("disk", "ssd")]);
        for (required, labelled, fits) in [
            (&[(ZONE, "a")][..], &[][..], true),
            (&[(ZONE, "b")], &[(ZONE, "a")], false),
            (&[(OLD_ZONE, "a"), (OLD_REGION, "r")], &[], true),
            (&[(OLD_ZONE, "a"), (OLD_REGION, "far")], &[], false),
            (&[(ZONE, "a"), (OLD_REGION, "r")], &[], false),
            (&[("disk", "ssd")], &[(ZONE, "b")], false),
            (&[("disk", "ssd")], &[], true),
            (&[], &[(OLD_ZONE, "b__a")], true),
            (&[], &[(ZONE, "b"), (OLD_ZONE, "a")], false),
            (&[], &[(ZONE, "")], true),
            (&[], &[], true),
        ] {
            let expressions: Vec<_> =
                required.iter().map(|(key, value)| json!({"key": key, "values": [value]})).collect();
            let terms: [Term; 1] = [decode(json!({"matchExpressions": expressions}))];
            let translated = InTree::Gce.translate((!required.is_empty()).then_some(&terms[..]), &labels(labelled));
            let verdict = translated.is_none_or(|terms| terms.iter().any(|term| term.matches(&node)));
            assert_eq!(verdict, fits, "{required:?} {labelled:?}");
        }
    }
}
