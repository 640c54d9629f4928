//! Checks that a device computes what PyTorch and the CPU do. They are part of the library so
//! that any machine, or browser, can run them without the source.

use crate::{Error, Gpu, Model, Pairs, Region, Scheme, Settings, Source, States, System};
use serde::{Deserialize, Serialize};
use shnn_analysis::Correction;
use shnn_dynamics::Evaluation;
use shnn_loss::Regression;
use shnn_model::{Architecture, Losses, Precision, Weights};
use shnn_train::{Accelerator, AdamSettings, Algorithm, BurnEngine, Engine, Fit, Plan, Problem, Training};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The tensors of the reference network, in the order of its weights.
const TENSORS: [&str; 5] =
    ["layers.0.weight", "layers.0.bias", "layers.1.weight", "layers.1.bias", "output.weight"];

/// One comparison.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Check {
    /// What was compared.
    pub name: String,
    /// The largest difference.
    pub error: f64,
    /// The largest that is allowed.
    pub limit: f64,
}

impl Check {
    fn new(name: impl Into<String>, found: &[f64], expected: &[f64], scale: f64, limit: f64) -> Self {
        let errors = found.iter().zip(expected).map(|(found, expected)| (found - expected).abs() / scale);
        let error = errors.max_by(f64::total_cmp).filter(|_| found.len() == expected.len());
        Self { name: name.into(), error: error.unwrap_or(f64::NAN), limit }
    }

    /// Relative to the largest expected value.
    fn relative(name: &str, found: &[f64], expected: &[f64], limit: f64) -> Self {
        Self::new(
            name,
            found,
            expected,
            expected.iter().fold(0.0, |most, value| value.abs().max(most)),
            limit,
        )
    }

    /// Whether the difference is within the limit.
    pub fn passes(&self) -> bool {
        self.error <= self.limit
    }
}

#[derive(Deserialize)]
struct Reference {
    h: f64,
    y0: States,
    y1: States,
    #[serde(rename = "H_at_y0")]
    energies: Vec<f64>,
    field_at_y0: States,
    schemes: BTreeMap<String, SchemeReference>,
}

#[derive(Deserialize)]
struct SchemeReference {
    loss: f64,
    gradient: BTreeMap<String, Vec<f64>>,
    loss_after_50_steps_adamw: f64,
    loss_after_50_steps_adamw_amsgrad: f64,
}

fn adamw(epochs: usize, rate: f64, amsgrad: bool, precision: Precision) -> Algorithm {
    Algorithm::AdamW(AdamSettings { epochs, rate, warm_up: 0, amsgrad, precision })
}

async fn train(engine: Rc<dyn Engine>, problem: &Problem, plan: &Plan) -> Result<Fit, Error> {
    let training = Training::new(problem.clone(), vec![plan.clone()]);
    training.run(Some(Accelerator { engine, falls_back: false })).await?;
    training.best().await?.ok_or(Error::NotStarted)
}

/// Compares a GPU, or else the CPU, with values that PyTorch computed for a small network.
pub async fn against_pytorch(gpu: Option<&Gpu>, precision: Precision) -> Result<Vec<Check>, Error> {
    let reference: Reference =
        serde_json::from_str(include_str!("../reference/training.json")).expect("the file is fixed");
    let mut model = Model::from_bytes(include_bytes!("../reference/net.safetensors"))?;
    model.weights.precision = precision;
    let (engine, weights) = (gpu.map_or_else(BurnEngine::cpu, crate::device::engine), &model.weights);
    let limit = if precision == Precision::F64 { 1e-12 } else { 1e-5 };

    let values = Evaluation::sum(match gpu {
        Some(gpu) => crate::device::terms(gpu, &model, &reference.y0, 1).await?,
        None => Correction::placed(&model, &shnn_model::Placement::new(precision)).terms(&reference.y0, 1),
    });
    let mut checks = vec![
        Check::new("H", &values.energies, &reference.energies, 1.0, limit),
        Check::new("field", values.fields.values(), reference.field_at_y0.values(), 1.0, limit),
    ];
    let pairs = Pairs { h: reference.h, starts: reference.y0, ends: reference.y1 };
    for (name, expected) in &reference.schemes {
        let regression = Regression::from_pairs(&pairs, name.parse().expect("the file is fixed"));
        let (loss, gradient) = engine.gradient(weights, &regression).await?;
        let expected_gradient: Vec<_> =
            TENSORS.iter().flat_map(|tensor| &expected.gradient[*tensor]).copied().collect();
        checks.push(Check::new(format!("{name} loss"), &[loss], &[expected.loss], 1.0, limit));
        checks.push(Check::new(format!("{name} gradient"), &gradient, &expected_gradient, 1.0, limit));

        let problem = Problem {
            train: regression.clone(),
            held_out: regression,
            region: Region::cube(4, 1.0),
            flow: None,
        };
        for (amsgrad, expected) in
            [(false, expected.loss_after_50_steps_adamw), (true, expected.loss_after_50_steps_adamw_amsgrad)]
        {
            let (architecture, algorithm) =
                (weights.architecture.clone(), adamw(50, 0.05, amsgrad, precision));
            let plan = Plan {
                architecture,
                algorithm,
                seed: 0,
                start: Some(weights.clone()),
                guess: None,
                scaled: false,
            };
            let last: Vec<_> = train(engine.clone(), &problem, &plan)
                .await?
                .history
                .iter()
                .skip(50)
                .map(|losses| losses.train)
                .collect();
            let optimiser = if amsgrad { "AMSGrad" } else { "AdamW" };
            checks.push(Check::new(
                format!("{name} loss after 50 steps of {optimiser}"),
                &last,
                &[expected],
                1.0,
                1e-6,
            ));
        }
    }
    Ok(checks)
}

/// `samples` double-pendulum pairs with their states multiplied by `stretch`, and a plan for them.
fn case(
    widths: &[usize],
    angles: &[usize],
    samples: usize,
    stretch: f64,
    algorithm: Algorithm,
) -> Result<(Problem, Plan), Error> {
    let (train, test) = Source::System(System::DoublePendulum).pairs(&Settings::default(), samples)?.split(0);
    let [train, test] = [train, test].map(|pairs| {
        let mut regression = Regression::from_pairs(&pairs, Scheme::Midpoint);
        regression.points.values_mut().iter_mut().for_each(|value| *value *= stretch);
        regression
    });
    let architecture = Architecture { dim: 4, angles: angles.into(), widths: widths.into() };
    let problem = Problem { train, held_out: test, region: System::DoublePendulum.region(), flow: None };
    Ok((problem, Plan { architecture, algorithm, seed: 0, start: None, guess: None, scaled: false }))
}

/// Compares a GPU with the CPU, on shapes that line up with no tile of a kernel.
pub async fn against_cpu(gpu: &Gpu) -> Result<Vec<Check>, Error> {
    let (engine, cpu) = (crate::device::engine(gpu), BurnEngine::cpu());
    let forty_epochs = adamw(40, 3e-3, true, Precision::F32);
    let mut checks = Vec::new();
    let mut trained: Option<(Problem, Weights)> = None;
    for (name, (problem, plan), tile_rows) in [
        ("odd widths and sample counts", case(&[67, 37], &[], 331, 1.0, forty_epochs)?, usize::MAX),
        ("saturating inputs", case(&[23], &[], 97, 300.0, forty_epochs)?, usize::MAX),
        ("a split batch", case(&[19, 13, 11], &[0, 1], 163, 1.0, forty_epochs)?, 47),
    ] {
        let (found, expected) = (
            train(engine.with_tiles_of(tile_rows), &problem, &plan).await?,
            train(cpu.clone(), &problem, &plan).await?,
        );
        let ratios = |(found, expected): (&Losses, &Losses)| {
            [found.train / expected.train, found.test / expected.test]
        };
        let ratios: Vec<_> = found.history.iter().zip(&expected.history).flat_map(ratios).collect();
        checks.push(Check::new(format!("40 epochs with {name}"), &ratios, &[1.0; 2 * 41], 1.0, 1e-3));
        let kept = [cpu.gradient(&found.weights, &problem.held_out).await?.0];
        checks.push(Check::relative(
            &format!("best weights with {name}"),
            &kept,
            &[expected.losses.test],
            1e-3,
        ));
        trained = Some((problem, expected.weights));
    }
    if let Some((problem, weights)) = trained {
        let upper = |gram: Vec<f64>| -> Vec<f64> {
            gram.chunks(weights.values.len())
                .enumerate()
                .flat_map(|(row, line)| line[row..].to_vec())
                .collect()
        };
        let (found, expected) = (
            engine.with_tiles_of(47).gram(&weights, &problem.train).await?,
            cpu.gram(&weights, &problem.train).await?,
        );
        checks.push(Check::relative("Jacobian products of lm", &upper(found), &upper(expected), 1e-4));

        let model =
            Model { weights, scheme: Some(Scheme::SymplecticEuler), h: 0.1, details: Default::default() };
        let found = Evaluation::sum(crate::device::terms(gpu, &model, &problem.held_out.points, 5).await?);
        let expected = Evaluation::sum(Correction::new(&model).terms(&problem.held_out.points, 5));
        checks.push(Check::relative("corrected H", &found.energies, &expected.energies, 1e-4));
        checks.push(Check::relative(
            "corrected field",
            found.fields.values(),
            expected.fields.values(),
            1e-4,
        ));
    }
    // Only products this large take the kernel's larger tiles.
    let (problem, plan) = case(&[301, 299], &[], 3803, 1.0, adamw(0, 1e-3, false, Precision::F32))?;
    let weights = train(cpu.clone(), &problem, &plan).await?.weights;
    let (found, expected) =
        (engine.gradient(&weights, &problem.train).await?, cpu.gradient(&weights, &problem.train).await?);
    checks.push(Check::relative("gradient of a wide network", &found.1, &expected.1, 1e-4));
    Ok(checks)
}
