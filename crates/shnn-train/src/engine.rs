use crate::adamw::AdamW;
use crate::direct::Direct;
use crate::lm::Lm;
use crate::{AdamKernels, Method, Plan, Problem, Solver};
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

    /// Uploads the problem, and sets up the plan's solver.
    fn solver(&self, problem: &Problem, plan: &Plan) -> Box<dyn Solver>;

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
pub struct On<B: AdamKernels> {
    name: &'static str,
    placement: Placement<B>,
}

impl On<Cpu> {
    /// The processor.
    pub fn cpu() -> Rc<dyn Engine> {
        Self::device("cpu", Default::default())
    }
}

impl<B: AdamKernels> On<B> {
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
impl<B: AdamKernels> Engine for On<B> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn with_tiles_of(&self, rows: usize) -> Rc<dyn Engine> {
        Rc::new(Self { name: self.name, placement: Placement { most_rows: rows, ..self.placement.clone() } })
    }

    fn solver(&self, problem: &Problem, plan: &Plan) -> Box<dyn Solver> {
        match plan.method {
            Method::Direct { search_below, points: None } => {
                Box::new(Direct::new(problem, plan, search_below))
            }
            Method::Direct { search_below, points: Some(points) } => {
                Box::new(Direct::new(&problem.shortened(points), plan, search_below))
            }
            Method::Lm { epochs, robust } => {
                Box::new(Lm::new(problem, plan, epochs, robust, self.placement(Precision::F32)))
            }
            Method::AdamW(settings) => {
                Box::new(AdamW::new(problem, plan, settings, self.placement(settings.precision)))
            }
        }
    }

    async fn gradient(
        &self,
        weights: &Weights,
        regression: &Regression,
    ) -> Result<(f64, Vec<f64>), DeviceError> {
        let (batch, network) = self.upload(weights, regression);
        let measured = batch.gradient(&network, Penalty::Square);
        let mut gradient =
            network.placement.download(measured.gradient.into_iter().chain([measured.squares])).await?;
        let squares = gradient.split_off(weights.values.len());
        Ok((squares.iter().sum::<f64>() / regression.points.values().len() as f64, gradient))
    }

    async fn gram(&self, weights: &Weights, regression: &Regression) -> Result<Vec<f64>, DeviceError> {
        let (batch, network) = self.upload(weights, regression);
        network.placement.download([batch.gram(&network, Penalty::Square)]).await
    }
}
