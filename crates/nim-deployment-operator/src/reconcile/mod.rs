//! What is particular to this operator: its inputs, and the loops that run beside core's driver.

mod chores;
mod domain;
mod mirror;
mod operator;
mod views;

use std::sync::Arc;

use controller_core::operator::Driver;

pub use self::operator::NimOperator;

/// All that the leader does.
pub async fn run(driver: Arc<Driver<NimOperator>>) {
    let operator = &driver.operator;
    // A new Deployment records the store's identity for good, so the store is looked for first.
    let store = chores::store_address(operator).await;
    let follow = chores::follow_store(operator, driver.resources(), store);
    tokio::join!(driver.run(), operator.domain.run(), operator.mirror.run(), follow, chores::run(operator));
}

/// Everything once, for `plan`.
pub async fn once(driver: Arc<Driver<NimOperator>>) -> anyhow::Result<()> {
    chores::store_address(&driver.operator).await;
    driver.run_once().await;
    driver.operator.domain.step().await?;
    chores::clean_up_runners(&driver.operator).await
}
