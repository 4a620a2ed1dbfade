//! Changes to one child's metadata, shared by repairs and teardown. Each reply is shown to the cache.

use controller_core::{Api, ApiError, Cache, Cached, Delete, Kind, Object, finalizers};
use serde_json::{Value, json};

use crate::api::{FINALIZER, TARGET_LABEL};
use crate::observed::Head;
use crate::render::Target;

/// How often an update is tried on an object whose status others keep writing.
const ATTEMPTS: usize = 4;

/// Deletes a child. Returns it if a finalizer still holds it.
pub async fn delete<T: Cached>(api: &Api, cache: &Cache<T>, child: &Head) -> Result<Option<Object>, ApiError> {
    let left = if child.deleting {
        read(api, cache.kind(), child).await?
    } else {
        match api.delete(cache.kind(), &child.key, Delete::uid(&child.uid)).await {
            // Its name has passed to another object.
            Err(error) if error.is_conflict() => None,
            reply => reply?,
        }
    };
    match &left {
        Some(object) => cache.record(object),
        None => cache.record_deleted(&child.key, &child.uid),
    }
    Ok(left)
}

/// Deletes a child, unless that has begun, and lets it go.
pub async fn remove<T: Cached>(api: &Api, cache: &Cache<T>, child: &Head) -> Result<(), ApiError> {
    match delete(api, cache, child).await? {
        Some(object) => release(api, cache, object).await,
        None => Ok(()),
    }
}

/// Takes our finalizer off a child that is being deleted.
pub async fn release<T: Cached>(api: &Api, cache: &Cache<T>, child: Object) -> Result<(), ApiError> {
    let released = edit_metadata(api, cache.kind(), child, |metadata| {
        if let Some(finalizers) = metadata.get_mut("finalizers").and_then(Value::as_array_mut) {
            finalizers.retain(|name| name != FINALIZER);
        }
    });
    released.await?.inspect(|reply| cache.record(reply));
    Ok(())
}

/// Puts our finalizer, and a template's target label, back on a child.
pub async fn hold<T: Cached>(
    api: &Api,
    cache: &Cache<T>,
    child: &Head,
    target: Option<Target>,
) -> Result<(), ApiError> {
    let Some(mut object) = read(api, cache.kind(), child).await?.filter(|object| !object.meta.deleting) else {
        return Ok(());
    };
    if let Some(target) = target {
        let labelled = edit_metadata(api, cache.kind(), object, |metadata| {
            if let Some(labels) = metadata.get_mut("labels").and_then(Value::as_object_mut) {
                labels.insert(TARGET_LABEL.into(), json!(target.label()));
            }
        });
        let Some(labelled) = labelled.await? else { return Ok(()) };
        object = labelled;
    }
    cache.record(&finalizers::add(api, cache.kind(), &object, FINALIZER).await?.unwrap_or(object));
    Ok(())
}

/// This incarnation of the child, if it still exists.
pub async fn read(api: &Api, kind: Kind, child: &Head) -> Result<Option<Object>, ApiError> {
    Ok(api.get(kind, &child.key).await?.filter(|object| object.meta.uid == child.uid))
}

/// Updates `metadata` if `edit` changes it, and all else byte for byte. After a conflict, `edit` decides again on a
/// new copy. Returns the object as it now is, or `None` if it is gone.
pub async fn edit_metadata(
    api: &Api,
    kind: Kind,
    mut object: Object,
    edit: impl Fn(&mut Value),
) -> Result<Option<Object>, ApiError> {
    let mut attempts = 1..ATTEMPTS;
    loop {
        let before = object.field("metadata");
        let mut after = before.clone();
        edit(&mut after);
        if after == before {
            return Ok(Some(object));
        }
        match api.update_field(kind, &object, "metadata", &after).await {
            Err(error) if error.is_not_found() => return Ok(None),
            Err(error) if error.is_conflict() && attempts.next().is_some() => {}
            reply => return reply.map(Some),
        }
        match api.get(kind, &object.meta.key).await? {
            Some(current) if current.meta.uid == object.meta.uid => object = current,
            _ => return Ok(None),
        }
    }
}
