//! Domains with children in a namespace that the flags do not name.
//!
//! DaemonSets cannot be read there, but their claim templates and pods can. They mean that the flags are wrong now, or
//! were earlier. In the first case any repair would harm the daemons that we cannot see, so none is made.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::repair::View;
use super::{Pass, edit};
use crate::config::Config;
use crate::observed::{Domain, Template};
use crate::render::Target;

#[derive(Clone, Debug, PartialEq)]
pub struct Unmanaged {
    pub namespaces: Vec<String>,
    /// The domain's daemons run in a managed namespace and nowhere else, so it is safe to go on serving them.
    pub only_strays: bool,
}

pub fn find(config: &Config, domain: &Domain, view: &View) -> Option<Unmanaged> {
    let (here, elsewhere): (Vec<_>, Vec<_>) = view.daemons().partition(|pod| config.manages(&pod.namespace));
    let templates = templates(config, domain, view).filter(|template| !template.head.deleting);
    let namespaces: BTreeSet<_> = templates
        .map(|template| template.head.key.namespace())
        .chain(elsewhere.iter().map(|pod| &*pod.namespace))
        .collect();
    (!namespaces.is_empty()).then(|| Unmanaged {
        namespaces: namespaces.into_iter().map(String::from).collect(),
        only_strays: elsewhere.is_empty() && !here.is_empty() && !domain.head.deleting,
    })
}

/// Whether this is a daemon template outside the managed namespaces.
pub fn is_unmanaged(config: &Config, domain: &Domain, template: &Template) -> bool {
    template.target == Some(Target::Daemon)
        && !config.manages(template.head.key.namespace())
        && !domain.is_channel(template)
}

fn templates<'a>(config: &'a Config, domain: &'a Domain, view: &'a View) -> impl Iterator<Item = &'a Arc<Template>> {
    view.templates.iter().filter(|template| is_unmanaged(config, domain, template))
}

impl Pass<'_> {
    /// Lets a user delete a stray daemon template: our finalizer would hold it for ever.
    pub(super) async fn release_deleted_strays(&mut self, domain: &Domain, view: &View) {
        let (api, cache) = (&self.cx.api, &self.cx.templates);
        for Template { head, .. } in templates(&self.cx.config, domain, view).map(Arc::as_ref) {
            if !head.deleting || !head.held || view.daemons().any(|pod| *pod.namespace == *head.key.namespace()) {
                continue;
            }
            api.explain(cache.kind(), &head.key, || "it is being deleted, and no daemon uses it".into());
            if let Err(error) = edit::remove(api, cache, head).await {
                self.failed(&format!("Cannot release {} {}: {error}", cache.kind(), head.key));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::observed::DaemonPod;
    use crate::observed::fixtures::{domain, observe, template, terminating};

    #[test]
    fn only_daemons_that_run_here_and_nowhere_else_show_that_the_flags_are_right() {
        let stray = || template("other", "daemons", "Daemon");
        for (templates, pods, wanted) in [
            (
                vec![template("earlier", "daemons", "Daemon"), template("team", "channel", "Daemon")],
                &["driver"][..],
                None,
            ),
            (vec![template("other", "copy", "Workload"), terminating(stray())], &[], None),
            (vec![stray()], &[], Some(false)),
            (vec![], &["other"], Some(false)),
            (vec![stray()], &["earlier"], Some(true)),
            (vec![stray()], &["driver", "other"], Some(false)),
        ] {
            let daemon = |namespace: &&str| DaemonPod {
                namespace: (*namespace).into(),
                is_daemon: true,
                ..DaemonPod::default()
            };
            let view = View {
                templates: templates.iter().map(observe).collect(),
                pods: pods.iter().map(daemon).map(Arc::new).collect(),
                ..View::default()
            };
            let wanted = wanted.map(|only_strays| Unmanaged { namespaces: vec!["other".into()], only_strays });
            assert_eq!(find(&Config::example(), &domain(), &view), wanted, "{templates:?} {pods:?}");
        }
    }
}
