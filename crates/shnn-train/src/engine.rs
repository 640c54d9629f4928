use crate::adamw::AdamW;
use crate::direct::Direct;
use crate::{AdamKernels, Algorithm, Log, Plan, Problem, TrainError, lm_fit};
use async_trait::async_trait;
use shnn_loss::{Batch, Penalty, Regression, Scaling};
use shnn_model::{Cpu, Device, DeviceError, Network, Placement, Precision, Weights};
use std::rc::Rc;

/// A device that can train, whatever its back end.
#[async_trait(?Send)]
pub trait Engine {
    /// `cpu`, `vulkan`, `metal`, `dx12`, `cuda` or `webgpu`.
    fn name(&self) -> &'static str;

    /// The same device, with batches split into tiles of at most `rows` rows.
    fn with_tiles_of(&self, rows: usize) -> Rc<dyn Engine>;

    /// Uploads the problem, and runs the plan's solver to its end.
    async fn fit(&self, problem: &Problem, plan: &Plan, log: &Log) -> Result<(), TrainError>;

    /// The loss of `weights`, and its gradient in their order, both in the weights' precision.
    async fn gradient(
        &self,
        weights: &Weights,
        regression: &Regression,
    ) -> Result<(f64, Vec<f64>), DeviceError>;

    /// `JᵀJ` of the residuals, row by row. Only the upper triangle is meaningful.
    async fn gram(&self, weights: &Weights, regression: &Regression) -> Result<Vec<f64>, DeviceError>;
}

/// The solvers on one device of one back end.
#[derive(Debug, Clone)]
pub struct BurnEngine<B: AdamKernels> {
    name: &'static str,
    placement: Placement<B>,
}

impl BurnEngine<Cpu> {
    /// The processor.
    pub fn cpu() -> Rc<dyn Engine> {
        Self::device("cpu", Default::default())
    }
}

impl<B: AdamKernels> BurnEngine<B> {
    /// `device`, which users know by `name`.
    pub fn device(name: &'static str, device: Device<B>) -> Rc<dyn Engine> {
        Rc::new(Self { name, placement: Placement { device, ..Placement::new(Precision::F32) } })
    }

    fn upload(&self, weights: &Weights, regression: &Regression) -> (Batch<B>, Network<B>) {
        let (placement, shape) = (self.placement(weights.precision), &weights.architecture);
        (
            Batch::new(regression, shape, &Scaling::identity(shape), &placement),
            Network::new(weights, &placement),
        )
    }

    fn placement(&self, precision: Precision) -> Placement<B> {
        Placement { precision, ..self.placement.clone() }
    }
}

#[async_trait(?Send)]
impl<B: AdamKernels> Engine for BurnEngine<B> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn with_tiles_of(&self, rows: usize) -> Rc<dyn Engine> {
        Rc::new(Self { name: self.name, placement: Placement { most_rows: rows, ..self.placement.clone() } })
    }

    async fn fit(&self, problem: &Problem, plan: &Plan, log: &Log) -> Result<(), TrainError> {
        match plan.algorithm {
            Algorithm::Direct { search_below, points: None } => {
                Direct::fit(problem, plan, search_below, log).await
            }
            Algorithm::Direct { search_below, points: Some(points) } => {
                Direct::fit(&problem.shortened(points), plan, search_below, log).await
            }
            Algorithm::Lm { epochs, robust } => {
                lm_fit::fit(problem, plan, (epochs, robust), self.placement(Precision::F32), log).await
            }
            Algorithm::AdamW(settings) => {
                AdamW::fit(problem, plan, settings, self.placement(settings.precision), log).await
            }
        }
    }

    async fn gradient(
        &self,
        weights: &Weights,
        regression: &Regression,
    ) -> Result<(f64, Vec<f64>), DeviceError> {
        let (batch, network) = self.upload(weights, regression);
        let sums = batch.gradient(&network, Penalty::Square).await;
        let mut gradient =
            network.placement.download(sums.gradient.into_iter().chain([sums.squares])).await?;
        let squares = gradient.split_off(weights.values.len());
        Ok((squares.iter().sum::<f64>() / regression.points.values().len() as f64, gradient))
    }

    async fn gram(&self, weights: &Weights, regression: &Regression) -> Result<Vec<f64>, DeviceError> {
        let (batch, network) = self.upload(weights, regression);
        network.placement.download([batch.gram(&network, Penalty::Square).await]).await
    }
}
