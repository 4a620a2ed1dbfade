//! The public items of release 0.1.0. Code written against that release must keep compiling, so this file must too.
//! Compiling it is the test. Never edit a line to match a change: add a forwarder instead.
#![allow(unused, deprecated, clippy::all, reason = "nothing here runs")]

#[rustfmt::skip]
mod names {
    mod root { use controller_core::{Backoff, ApiError, Api, Selection, Rate, Patch, Delete, Events, Recovery,
        Failure, Kind, Key, Metrics, Meta, Controller, DecodeError, Object, Identity, Process, Settings, Log,
        MetricsEndpoint, Lease, Next, QueueKey, Queue, Worker, Cached, Cache, Watch, Referenced}; }
    mod conditions { use controller_core::conditions::{Change, Conditions, now, Condition}; }
    mod crd { use controller_core::crd::{QUANTITY, APPLY_LIMIT, finish, print}; }
    mod finalizers { use controller_core::finalizers::{has, add, remove}; }
    mod manifests { use controller_core::manifests::{Input, Args, Controller, render, Rule}; }
    mod plan { use controller_core::plan::{FAILED, Args}; }
    mod flags { use controller_core::flags::{parse_bool, Switch, LogFlags, Shard, OperatorDefaults, OperatorFlags}; }
    mod quantity { use controller_core::quantity::{Amount, Error}; }
    mod sync { use controller_core::sync::{Child, Outcome, Applied, SyncError, Cause, Claims, contains, Policy,
        Children}; }
    mod text { use controller_core::text::{sha256, truncate, is_dns_label, is_dns_subdomain}; }
    mod tls { use controller_core::tls::provider; }
    mod yaml { use controller_core::yaml::{Error, read, read_all, write}; }
}

#[rustfmt::skip]
fn fields_and_variants() {
    use controller_core::*;
    |Backoff { base, max }| ();
    |ApiError { code, reason, message, .. }| ();
    |Selection { namespace, labels, fields, metadata_only }| ();
    |Rate { qps, burst }| ();
    |Failure { reason, message, recovery }| ();
    |Kind { api_version, name, plural }| ();
    |manifests::Controller { crds, kind, rules, children }| ();
    |manifests::Rule { message, holds }| ();
    |Meta { key, uid, version, generation, deleting, controller, .. }| ();
    |Controller { kind, name, uid }| ();
    |Object { meta, .. }| ();
    |Identity { kind, key, uid }| ();
    |flags::Shard { namespaces, selector }| ();
    |flags::OperatorDefaults { name, version, metrics_address, authenticate_metrics, lease_name }| ();
    |flags::OperatorFlags { shard, .. }| ();
    |Settings { name, version, kubeconfig, rate, log, health_address, metrics, lease }| ();
    |Log { level, json }| ();
    |MetricsEndpoint { address, path, tls, authenticate }| ();
    |Lease { name, namespace, holder, separator, duration, renew_deadline, retry_period }| ();
    |sync::Child { kind, body }| ();
    |sync::Applied { outcome, object }| ();
    |sync::SyncError { kind, key, cause }| ();
    |sync::Policy { owner, annotation, keep, adopt }| ();
    |yaml::Error { line, column, problem }| ();
    { use Patch::{Merge, Strategic}; }
    { use conditions::Change::{None, Message, Reason, Status}; }
    { use Recovery::{Edit, Watch, Retry, After}; }
    { use quantity::Error::{Malformed, TooLarge}; }
    { use Next::{Done, After, Retry, GiveUp}; }
    { use sync::Outcome::{Unchanged, Created, Updated}; }
    { use sync::Cause::{Conflict, Terminating, KindMissing, Contested, StaleOwner, Api}; }
}

#[rustfmt::skip]
mod signatures {
    use std::{borrow::Cow, collections::BTreeMap, fmt, path::Path, process::ExitCode, sync::Arc, time::Duration};
    use controller_core::{*, conditions::*, flags::*, manifests::Input, quantity::Amount, sync::*};
    use k8s_openapi::{apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition, apimachinery::pkg::apis::meta::v1::Time};
    use {prometheus::core::Collector, rustls::crypto::CryptoProvider, serde::{Serialize, de::DeserializeOwned}, serde_json::Value};

    const fn backoff_seconds(base: u64, max: u64) -> Backoff { Backoff::seconds(base, max) }
    fn backoff_delay(it: &Backoff, earlier: u32) -> Duration { Backoff::delay(it, earlier) }
    fn api_error_is_not_found(it: &ApiError) -> bool { ApiError::is_not_found(it) }
    fn api_error_is_already_exists(it: &ApiError) -> bool { ApiError::is_already_exists(it) }
    fn api_error_is_conflict(it: &ApiError) -> bool { ApiError::is_conflict(it) }
    fn api_error_is_forbidden(it: &ApiError) -> bool { ApiError::is_forbidden(it) }
    fn api_error_is_too_large(it: &ApiError) -> bool { ApiError::is_too_large(it) }
    fn api_error_is_uncertain(it: &ApiError) -> bool { ApiError::is_uncertain(it) }
    async fn api_connect(kubeconfig: Option<&Path>, user_agent: &str, rate: Rate) -> anyhow::Result<Api>
        { Api::connect(kubeconfig, user_agent, rate).await }
    async fn api_get(it: &Api, kind: Kind, key: &Key) -> Result<Option<Object>, ApiError>
        { Api::get(it, kind, key).await }
    async fn api_list(it: &Api, kind: Kind, selection: &Selection) -> Result<Vec<Object>, ApiError>
        { Api::list(it, kind, selection).await }
    async fn api_list_as<T: Send>(it: &Api, kind: Kind, selection: &Selection, trim: impl Fn(Object) -> Option<T> + Sync) -> Result<Vec<T>, ApiError>
        { Api::list_as(it, kind, selection, trim).await }
    async fn api_publishes_field(it: &Api, kind: Kind, path: &[&str]) -> Option<bool>
        { Api::publishes_field(it, kind, path).await }
    async fn api_serves(it: &Api, kind: Kind) -> Result<bool, ApiError> { Api::serves(it, kind).await }
    async fn api_first_served(it: &Api, kinds: &[Kind]) -> Result<Option<Kind>, ApiError>
        { Api::first_served(it, kinds).await }
    fn api_explain(it: &Api, kind: Kind, key: &Key, why: impl FnOnce() -> String) { Api::explain(it, kind, key, why) }
    fn api_note_unchanged(it: &Api, kind: Kind, key: &Key) { Api::note_unchanged(it, kind, key) }
    fn api_note_attempt(it: &Api, kind: Kind, key: &Key, what: String) { Api::note_attempt(it, kind, key, what) }
    fn api_is_rehearsal(it: &Api) -> bool { Api::is_rehearsal(it) }
    fn selection_all() -> Selection { Selection::all() }
    fn selection_namespace(it: Selection, namespace: impl Into<String>) -> Selection
        { Selection::namespace(it, namespace) }
    fn selection_labels(it: Selection, selector: impl Into<String>) -> Selection { Selection::labels(it, selector) }
    fn selection_fields(it: Selection, selector: impl Into<String>) -> Selection { Selection::fields(it, selector) }
    fn selection_metadata_only(it: Selection) -> Selection { Selection::metadata_only(it) }
    fn delete_uid<'a>(uid: &'a str) -> Delete<'a> { Delete::uid(uid) }
    fn delete_at_version<'a>(it: Delete<'a>, version: u64) -> Delete<'a> { Delete::at_version(it, version) }
    fn delete_grace_seconds<'a>(it: Delete<'a>, seconds: u32) -> Delete<'a> { Delete::grace_seconds(it, seconds) }
    async fn api_create(it: &Api, kind: Kind, body: &Value) -> Result<Object, ApiError>
        { Api::create(it, kind, body).await }
    async fn api_submit(it: &Api, kind: Kind, subresource: &'static str, body: &Value) -> Result<(), ApiError>
        { Api::submit(it, kind, subresource, body).await }
    async fn api_update(it: &Api, kind: Kind, body: &Value) -> Result<Object, ApiError>
        { Api::update(it, kind, body).await }
    async fn api_update_field(it: &Api, kind: Kind, object: &Object, name: &str, value: &Value) -> Result<Object, ApiError>
        { Api::update_field(it, kind, object, name, value).await }
    async fn api_update_status(it: &Api, kind: Kind, object: &Object, status: &Value) -> Result<Option<Object>, ApiError>
        { Api::update_status(it, kind, object, status).await }
    async fn api_patch(it: &Api, kind: Kind, key: &Key, subresource: &'static str, type_: Patch, patch: &Value) -> Result<Object, ApiError>
        { Api::patch(it, kind, key, subresource, type_, patch).await }
    async fn api_delete(it: &Api, kind: Kind, key: &Key, conditions: Delete<'_>) -> Result<Option<Object>, ApiError>
        { Api::delete(it, kind, key, conditions).await }
    fn conditions_new(list: Vec<Condition>, generation: i64) -> conditions::Conditions
        { conditions::Conditions::new(list, generation) }
    fn conditions_read(status: &Value, generation: i64) -> conditions::Conditions
        { conditions::Conditions::read(status, generation) }
    fn conditions_get<'s>(it: &'s conditions::Conditions, type_: &str) -> Option<&'s Condition>
        { conditions::Conditions::get(it, type_) }
    fn conditions_set(it: &mut conditions::Conditions, type_: &str, holds: bool, reason: &str, message: &str) -> Change
        { conditions::Conditions::set(it, type_, holds, reason, message) }
    fn conditions_remove(it: &mut conditions::Conditions, type_: &str) { conditions::Conditions::remove(it, type_) }
    fn conditions_into_vec(it: conditions::Conditions) -> Vec<Condition> { conditions::Conditions::into_vec(it) }
    fn conditions_now() -> Time { conditions::now() }
    fn crd_finish(crd: CustomResourceDefinition) -> Value { crd::finish(crd) }
    fn crd_print(crds: &[Value]) -> anyhow::Result<()> { crd::print(crds) }
    fn events_new(api: &Api, component: &'static str) -> Events { Events::new(api, component) }
    async fn events_normal(it: &Events, subject: &Identity, reason: &str, message: &str)
        { Events::normal(it, subject, reason, message).await }
    async fn events_warning(it: &Events, subject: &Identity, reason: &str, message: &str)
        { Events::warning(it, subject, reason, message).await }
    async fn events_write_failed(it: &Events, subject: &Identity, error: &ApiError)
        { Events::write_failed(it, subject, error).await }
    fn failure_new(reason: &'static str, message: impl fmt::Display, recovery: Recovery) -> Failure
        { Failure::new(reason, message, recovery) }
    fn failure_invalid(reason: &'static str, message: impl fmt::Display) -> Failure
        { Failure::invalid(reason, message) }
    fn failure_waiting(reason: &'static str, message: impl fmt::Display) -> Failure
        { Failure::waiting(reason, message) }
    fn failure_retry(reason: &'static str, message: impl fmt::Display) -> Failure { Failure::retry(reason, message) }
    fn finalizers_has(object: &Object, name: &str) -> bool { finalizers::has(object, name) }
    async fn finalizers_add(api: &Api, kind: Kind, object: &Object, name: &str) -> Result<Option<Object>, ApiError>
        { finalizers::add(api, kind, object, name).await }
    async fn finalizers_remove(api: &Api, kind: Kind, object: &Object, name: &str) -> Result<Option<Object>, ApiError>
        { finalizers::remove(api, kind, object, name).await }
    const fn kind_new(api_version: &'static str, name: &'static str, plural: &'static str) -> Kind
        { Kind::new(api_version, name, plural) }
    const fn kind_of<K: k8s_openapi::Resource>() -> Kind { Kind::of::<K>() }
    fn kind_resource(it: &Kind) -> String { Kind::resource(it) }
    fn key_new(namespace: &str, name: &str) -> Key { Key::new(namespace, name) }
    fn key_cluster(name: &str) -> Key { Key::cluster(name) }
    fn key_namespace(it: &Key) -> &str { Key::namespace(it) }
    fn key_name(it: &Key) -> &str { Key::name(it) }
    fn key_sibling(it: &Key, name: &str) -> Key { Key::sibling(it, name) }
    fn input_get<'s>(it: &'s manifests::Input, kind: &str, namespace: &str, name: &str) -> Option<&'s Value>
        { manifests::Input::get(it, kind, namespace, name) }
    fn manifests_render(args: &manifests::Args, controller: &manifests::Controller) -> anyhow::Result<()>
        { manifests::render(args, controller) }
    fn metrics_register<C: Collector + Clone + 'static>(it: &Metrics, metric: C) -> prometheus::Result<C>
        { Metrics::register(it, metric) }
    fn metrics_before_scrape(it: &Metrics, refresh: impl Fn() + Send + 'static)
        { Metrics::before_scrape(it, refresh) }
    fn meta_controlled_by(it: &Meta, uid: &str) -> bool { Meta::controlled_by(it, uid) }
    fn object_parse(json: &str) -> serde_json::Result<Object> { Object::parse(json) }
    fn object_json(it: &Object) -> &str { Object::json(it) }
    fn object_value(it: &Object) -> Value { Object::value(it) }
    fn object_decode<T: DeserializeOwned>(it: &Object) -> Result<T, DecodeError> { Object::decode::<T>(it) }
    fn object_field(it: &Object, name: &str) -> Value { Object::field(it, name) }
    fn identity_new(kind: Kind, meta: &Meta) -> Identity { Identity::new(kind, meta) }
    fn log_flags_log(it: &flags::LogFlags) -> Log { flags::LogFlags::log(it) }
    fn shard_resources(it: &flags::Shard, kind: Kind) -> Watch { flags::Shard::resources(it, kind) }
    fn shard_related(it: &flags::Shard, kind: Kind) -> Watch { flags::Shard::related(it, kind) }
    fn operator_defaults_apply(it: &flags::OperatorDefaults, command: clap::Command) -> clap::Command
        { flags::OperatorDefaults::apply(it, command) }
    fn operator_flags_settings(it: &flags::OperatorFlags, defaults: &OperatorDefaults) -> Settings
        { flags::OperatorFlags::settings(it, defaults) }
    fn operator_flags_warn_of_ignored(it: &flags::OperatorFlags) { flags::OperatorFlags::warn_of_ignored(it) }
    fn flags_parse_bool(text: &str) -> Result<bool, String> { flags::parse_bool(text) }
    fn process_main(failure: u8, main: impl Future<Output = anyhow::Result<ExitCode>>) -> ExitCode
        { Process::main(failure, main) }
    async fn process_start(settings: Settings) -> anyhow::Result<Process> { Process::start(settings).await }
    async fn process_rehearse(settings: Settings) -> anyhow::Result<Process> { Process::rehearse(settings).await }
    fn process_api(it: &Process) -> &Api { Process::api(it) }
    fn process_metrics(it: &Process) -> &Metrics { Process::metrics(it) }
    fn process_is_leading(it: &Process) -> bool { Process::is_leading(it) }
    async fn process_unless_stopped<T>(it: &Process, step: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T>
        { Process::unless_stopped(it, step).await }
    async fn process_run(it: &Process, work: impl Future<Output = ()>) -> anyhow::Result<ExitCode>
        { Process::run(it, work).await }
    async fn process_plan(it: &Process, args: &plan::Args, passes: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<ExitCode>
        { Process::plan(it, args, passes).await }
    fn metrics_endpoint_plain(address: impl Into<String>) -> MetricsEndpoint { MetricsEndpoint::plain(address) }
    fn lease_named(name: impl Into<String>) -> Lease { Lease::named(name) }
    fn amount_from_bytes(bytes: i64) -> quantity::Amount { quantity::Amount::from_bytes(bytes) }
    fn amount_whole(it: quantity::Amount) -> i64 { quantity::Amount::whole(it) }
    fn amount_half(it: quantity::Amount) -> quantity::Amount { quantity::Amount::half(it) }
    fn amount_is_zero(it: quantity::Amount) -> bool { quantity::Amount::is_zero(it) }
    fn amount_is_negative(it: quantity::Amount) -> bool { quantity::Amount::is_negative(it) }
    async fn worker_aside<T>(it: &mut Worker, wait: impl Future<Output = T>) -> T { Worker::aside(it, wait).await }
    fn worker_alone() -> Worker { Worker::alone() }
    fn queue_new<K: QueueKey>(process: &Process, name: &str, backoff: Backoff) -> Queue<K>
        { Queue::new(process, name, backoff) }
    fn queue_push<K: QueueKey>(it: &Queue<K>, key: K) { Queue::push(it, key) }
    fn queue_push_unless_failing<K: QueueKey>(it: &Queue<K>, key: K) { Queue::push_unless_failing(it, key) }
    fn queue_push_after<K: QueueKey>(it: &Queue<K>, key: K, wait: Duration) { Queue::push_after(it, key, wait) }
    async fn queue_run<K: QueueKey, F>(it: &Queue<K>, workers: usize, pass: impl Fn(K, Worker) -> F) where F: Future<Output = Next> + Send + 'static,
        { Queue::run(it, workers, pass).await }
    fn queue_push_resource(it: &Queue<Key>, key: &Key, old: Option<&Object>, new: Option<&Object>)
        { Queue::push_resource(it, key, old, new) }
    fn child_new<K: k8s_openapi::Resource + Serialize>(object: &K) -> sync::Child { sync::Child::new(object) }
    fn child_of_kind(kind: Kind, object: &impl Serialize) -> sync::Child { sync::Child::of_kind(kind, object) }
    fn child_name(it: &sync::Child) -> &str { sync::Child::name(it) }
    fn child_owned_by(it: sync::Child, owner: &Identity) -> Value { sync::Child::owned_by(it, owner) }
    fn sync_error_failure(it: &sync::SyncError, reason: &'static str) -> Failure
        { sync::SyncError::failure(it, reason) }
    fn claims_start(process: &Process, namespaces: &[String], labels: &str, queue: &Queue<Key>) -> sync::Claims
        { sync::Claims::start(process, namespaces, labels, queue) }
    async fn claims_find(it: &sync::Claims, owner: &Identity, name: &str) -> Result<Option<Arc<Object>>, SyncError>
        { sync::Claims::find(it, owner, name).await }
    async fn claims_create(it: &sync::Claims, owner: &Identity, wanted: &Child) -> Result<Applied, SyncError>
        { sync::Claims::create(it, owner, wanted).await }
    async fn claims_label(it: &sync::Claims, owner: &Identity, claim: Arc<Object>, labels: BTreeMap<String, String>) -> Result<Applied, SyncError>
        { sync::Claims::label(it, owner, claim, labels).await }
    async fn claims_let_go(it: &sync::Claims, owner: &Identity, still_wanted: Option<&str>) -> Result<Vec<String>, SyncError>
        { sync::Claims::let_go(it, owner, still_wanted).await }
    fn claims_forget(it: &sync::Claims, owner: &Key) { sync::Claims::forget(it, owner) }
    fn sync_contains(wanted: &Value, live: &Value) -> bool { sync::contains(wanted, live) }
    fn children_start(process: &Process, policy: Policy, watches: impl IntoIterator<Item = Watch>, queue: &Queue<Key>) -> sync::Children
        { sync::Children::start(process, policy, watches, queue) }
    fn children_get(it: &sync::Children, owner: &Identity, kind: Kind, name: &str) -> Option<Arc<Object>>
        { sync::Children::get(it, owner, kind, name) }
    async fn children_apply(it: &sync::Children, owner: &Identity, child: &Child) -> Result<Applied, SyncError>
        { sync::Children::apply(it, owner, child).await }
    async fn children_apply_with(it: &sync::Children, owner: &Identity, kind: Kind, name: &str, render: &(dyn Fn(Option<&Value>) -> Child + Sync)) -> Result<Applied, SyncError>
        { sync::Children::apply_with(it, owner, kind, name, render).await }
    async fn children_confirm_owner(it: &sync::Children, owner: &Identity, kind: Kind, name: &str) -> Result<(), SyncError>
        { sync::Children::confirm_owner(it, owner, kind, name).await }
    async fn children_remove(it: &sync::Children, owner: &Identity, kind: Kind, name: &str) -> Result<bool, SyncError>
        { sync::Children::remove(it, owner, kind, name).await }
    async fn children_remove_uncached(it: &sync::Children, owner: &Identity, kind: Kind, name: &str) -> Result<bool, SyncError>
        { sync::Children::remove_uncached(it, owner, kind, name).await }
    async fn children_note_collected(it: &sync::Children, owner: &Identity, kind: Kind, name: &str)
        { sync::Children::note_collected(it, owner, kind, name).await }
    fn children_forget(it: &sync::Children, owner: &Key) { sync::Children::forget(it, owner) }
    fn text_sha256(bytes: impl AsRef<[u8]>) -> String { text::sha256(bytes) }
    fn text_truncate(text: &str, limit: usize) -> Cow<'_, str> { text::truncate(text, limit) }
    fn text_is_dns_label(text: &str) -> bool { text::is_dns_label(text) }
    fn text_is_dns_subdomain(text: &str) -> bool { text::is_dns_subdomain(text) }
    fn tls_provider() -> Arc<CryptoProvider> { tls::provider() }
    fn cache_start<T: Cached>(process: &Process, watch: Watch, on_change: impl Fn(&Key, Option<&T>, Option<&T>) + Send + Sync + 'static) -> Cache<T>
        { Cache::start(process, watch, on_change) }
    fn cache_kind<T: Cached>(it: &Cache<T>) -> Kind { Cache::kind(it) }
    fn cache_get<T: Cached>(it: &Cache<T>, key: &Key) -> Option<Arc<T>> { Cache::get(it, key) }
    fn cache_keys<T: Cached>(it: &Cache<T>) -> Vec<Key> { Cache::keys(it) }
    fn cache_all<T: Cached>(it: &Cache<T>) -> Vec<(Key, Arc<T>)> { Cache::all(it) }
    fn cache_in_namespace<T: Cached>(it: &Cache<T>, namespace: &str) -> Vec<(Key, Arc<T>)>
        { Cache::in_namespace(it, namespace) }
    fn cache_indexed<T: Cached>(it: &Cache<T>, term: &str) -> Vec<(Key, Arc<T>)> { Cache::indexed(it, term) }
    fn cache_record<T: Cached>(it: &Cache<T>, reply: &Object) { Cache::record(it, reply) }
    async fn cache_write<T: Cached, E>(it: &Cache<T>, key: &Key, write: impl Future<Output = Result<Object, E>>) -> Result<Object, E>
        { Cache::write(it, key, write).await }
    fn cache_record_deleted<T: Cached>(it: &Cache<T>, key: &Key, uid: &str) { Cache::record_deleted(it, key, uid) }
    async fn cache_synced<T: Cached>(it: &Cache<T>) -> Result<(), String> { Cache::synced(it).await }
    fn cache_refusal<T: Cached>(it: &Cache<T>) -> Option<ApiError> { Cache::refusal(it) }
    fn watch_new(kind: Kind) -> Watch { Watch::new(kind) }
    fn watch_namespaces(it: Watch, namespaces: impl IntoIterator<Item = impl Into<String>>) -> Watch
        { Watch::namespaces(it, namespaces) }
    fn watch_labels(it: Watch, selector: impl Into<String>) -> Watch { Watch::labels(it, selector) }
    fn watch_fields(it: Watch, selector: impl Into<String>) -> Watch { Watch::fields(it, selector) }
    fn watch_metadata_only(it: Watch) -> Watch { Watch::metadata_only(it) }
    fn watch_optional(it: Watch) -> Watch { Watch::optional(it) }
    fn referenced_start(process: &Process, watch: Watch, wake: impl Fn(&Key) + Send + Sync + 'static) -> Referenced
        { Referenced::start(process, watch, wake) }
    fn referenced_refer(it: &Referenced, user: &Key, targets: impl IntoIterator<Item = Key>)
        { Referenced::refer(it, user, targets) }
    async fn referenced_get(it: &Referenced, key: &Key) -> Result<Option<Arc<Object>>, ApiError>
        { Referenced::get(it, key).await }
    fn referenced_record(it: &Referenced, reply: &Object) { Referenced::record(it, reply) }
    fn yaml_read(text: &str) -> Result<Value, yaml::Error> { yaml::read(text) }
    fn yaml_read_all(text: &str) -> Result<Vec<Value>, yaml::Error> { yaml::read_all(text) }
    fn yaml_write(value: &Value) -> String { yaml::write(value) }
    fn switch(arg: clap::Arg) -> clap::Arg { Switch::switch(arg, true) }
    fn next(error: ApiError, recovery: Recovery) -> [Next; 2] { [error.into(), recovery.into()] }

    struct View;
    impl Cached for View {
        fn decode(_: &Meta, _: &str) -> serde_json::Result<Option<Self>> { Ok(None) }
        fn index_terms(&self) -> Vec<String> { Vec::new() }
    }
}
