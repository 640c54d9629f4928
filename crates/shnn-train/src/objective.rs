use async_trait::async_trait;
use shnn_model::DeviceError;

/// A cost that is a sum of squares, or close to one, over a flat vector of weights.
#[async_trait(?Send)]
pub trait Objective {
    /// The cost, and its gradient.
    async fn gradient(&self, weights: &[f64]) -> Result<(f64, Vec<f64>), DeviceError>;

    /// The Gauss–Newton approximation of the cost's Hessian, row by row. Only its upper triangle is
    /// read, and an estimate from part of the data will do.
    async fn gauss_newton(&self, weights: &[f64]) -> Result<Vec<f64>, DeviceError>;
}
