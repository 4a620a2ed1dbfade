//! The list in which an operator says which children it wants.

use std::{cell::RefCell, sync::Arc};

use super::{failure::Failure, sync::Child};
use crate::{Kind, Object};

/// One child that a resource can have: a line of [`Operator::CHILDREN`](super::Operator::CHILDREN).
///
/// The driver watches its kind, and names it after the resource. Children that do not wait for each other are sent
/// together. When several fail, the one that stands first in the list is reported.
pub struct ChildSpec<I> {
    pub(super) kind: Kind,
    pub(super) render: fn(&I, &Live) -> Result<Wanted, Failure>,
    pub(super) suffix: &'static str,
    pub(super) after: &'static [Kind],
    pub(super) target: Option<Kind>,
    pub(super) kept_until: &'static [Kind],
    pub(super) reason: Option<&'static str>,
    pub(super) selector: Option<&'static str>,
    pub(super) optional: bool,
}

impl<I> ChildSpec<I> {
    /// `render` must be pure. It is called again if an object that it read from [`Live`] turns out to have changed.
    pub const fn new(kind: Kind, render: fn(&I, &Live) -> Result<Wanted, Failure>) -> Self {
        let (target, reason, selector) = (None, None, None);
        Self { kind, render, suffix: "", after: &[], target, kept_until: &[], reason, selector, optional: false }
    }

    /// Its name is the resource's, followed by this.
    pub const fn suffix(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }

    /// It is written only once the children of these kinds that stand above it are as wanted.
    pub const fn after(self, after: &'static [Kind]) -> Self {
        Self { after, ..self }
    }

    /// It is written only while the child of this kind above it exists: it must not expose or scale a stranger's object.
    pub const fn points_at(self, target: Kind) -> Self {
        Self { target: Some(target), ..self }
    }

    /// If it is not wanted, it is deleted only once all children of these kinds are as wanted. An autoscaler instead goes
    /// just before they are written, and holds them back if it cannot be deleted.
    pub const fn kept_until(self, kept_until: &'static [Kind]) -> Self {
        Self { kept_until, ..self }
    }

    /// The condition's reason when it cannot be synced, in place of [`Operator::reason`](super::Operator::reason).
    pub const fn fails_as(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// The label selector of its kind's watch, in place of [`Operator::SELECTOR`](super::Operator::SELECTOR).
    pub const fn selected_by(self, selector: &'static str) -> Self {
        Self { selector: Some(selector), ..self }
    }

    /// Its CRD may be missing.
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// What is to become of one child.
pub enum Wanted {
    Present(Child),
    Absent,
    /// Neither written nor deleted for now. If it does not exist, the children that come after it wait.
    Unchanged,
}

impl From<Child> for Wanted {
    fn from(child: Child) -> Self {
        Self::Present(child)
    }
}

impl From<Option<Child>> for Wanted {
    fn from(child: Option<Child>) -> Self {
        child.map_or(Self::Absent, Self::from)
    }
}

type Found = Option<Arc<Object>>;
type Find<'a> = &'a dyn Fn(Kind, &str) -> Found;

/// The resource's children as they stand, for a child that depends on them.
pub struct Live<'a> {
    own: Found,
    find: Find<'a>,
    siblings: RefCell<Vec<(Kind, String, Found)>>,
}

impl Live<'_> {
    /// The child that is being rendered, if it exists.
    pub fn own(&self) -> Option<&Object> {
        self.own.as_deref()
    }

    /// Another child. One that this child comes `after` is seen as this reconcile has left it.
    pub fn sibling(&self, kind: Kind, name: &str) -> Option<Arc<Object>> {
        let found = (self.find)(kind, name);
        self.siblings.borrow_mut().push((kind, name.to_owned(), found.clone()));
        found
    }
}

/// What a render function returned, and the live objects that it was given.
pub(super) struct Rendering {
    pub wanted: Result<Wanted, Failure>,
    pub own: Found,
    siblings: Vec<(Kind, String, Found)>,
}

impl Rendering {
    pub(super) fn new<I>(spec: &ChildSpec<I>, name: &str, inputs: &I, own: Found, find: Find) -> Self {
        let live = Live { own, find, siblings: RefCell::default() };
        let wanted = (spec.render)(inputs, &live).map(|wanted| match wanted {
            Wanted::Present(child) => child.named(name).into(),
            other => other,
        });
        Self { wanted, own: live.own, siblings: live.siblings.into_inner() }
    }

    /// Whether rendering again would give the same.
    pub(super) fn is_current(&self, own: &Found, find: Find) -> bool {
        same(&self.own, own) && self.siblings.iter().all(|(kind, name, seen)| same(seen, &find(*kind, name)))
    }
}

pub(super) fn same(a: &Found, b: &Found) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}
