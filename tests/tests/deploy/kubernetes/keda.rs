//! A stand-in for KEDA and its HorizontalPodAutoscaler, without their limits on the rate of change.

use super::cluster::Cluster;
use super::text;
use crate::prometheus::Prometheus;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// The keys are those of KEDA's reference.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Spec {
    scale_target_ref: Value,
    min_replica_count: u64,
    max_replica_count: u64,
    polling_interval: u64,
    cooldown_period: u64,
    advanced: Value,
    triggers: [Trigger; 1],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Trigger {
    r#type: String,
    metric_type: String,
    metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Metadata {
    server_address: String,
    query: String,
    threshold: String,
}

pub struct Keda<'a> {
    cluster: &'a Cluster,
    spec: Spec,
    /// When each poll was made, and the replicas that its value called for.
    polls: Vec<(Instant, u64)>,
}

impl<'a> Keda<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let spec = cluster.list("scaledobjects").remove(0)["spec"].take();
        let spec: Spec = serde_json::from_value(spec).unwrap();
        let [trigger] = &spec.triggers;
        let kind = json!([trigger.r#type, trigger.metric_type]);
        assert_eq!(kind, json!(["prometheus", "AverageValue"]));
        let polls = Vec::new();
        Keda {
            cluster,
            spec,
            polls,
        }
    }

    /// `None` if the query gives nothing, which KEDA takes for 0.
    pub fn value(&self) -> Option<f64> {
        let trigger = &self.spec.triggers[0].metadata;
        let addr = trigger.server_address.replace("http://", "");
        let series = Prometheus { addr }.query(&trigger.query);
        assert!(series.len() <= 1, "KEDA takes one value: {series:?}");
        series.first().map(|&(_, value)| value)
    }

    /// Scales, if a poll is due.
    pub fn poll(&mut self) {
        let is_within = |time: &Instant, seconds| time.elapsed() < Duration::from_secs(seconds);
        let (spec, last) = (&self.spec, self.polls.last());
        if last.is_some_and(|(time, _)| is_within(time, spec.polling_interval)) {
            return;
        }
        let threshold: f64 = spec.triggers[0].metadata.threshold.parse().unwrap();
        let wanted = (self.value().unwrap_or(0.0) / threshold).ceil() as u64;
        let most_within = |seconds| {
            let recent = self.polls.iter().filter(|poll| is_within(&poll.0, seconds));
            recent.fold(wanted, |most, poll| most.max(poll.1))
        };
        let behavior = &spec.advanced["horizontalPodAutoscalerConfig"]["behavior"];
        let window = behavior["scaleDown"]["stabilizationWindowSeconds"].as_u64();
        let target = text(&spec.scale_target_ref["name"]);
        let replicas = match self.cluster.replicas(target) {
            0 => wanted.min(1),
            _ if most_within(spec.cooldown_period) == 0 => 0,
            now => now.clamp(wanted, most_within(window.unwrap())).max(1),
        };
        let replicas = replicas.clamp(spec.min_replica_count, spec.max_replica_count);
        self.cluster.scale(target, replicas);
        self.polls.push((Instant::now(), wanted));
    }
}
