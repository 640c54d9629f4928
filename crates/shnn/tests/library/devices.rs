//! These run on the best Vulkan device, which may be Mesa's software one.

#![cfg(feature = "gpu")]

use crate::common::assert_close;
use pollster::block_on;
use shnn::model::Precision;
use shnn::{Device, Gpu, Job, Learned, Order, Settings, Solver, Source, System, parity};
use std::io::Write;

const PENDULUM: Source = Source::System(System::Pendulum);

/// A GPU of this test's own. Without one the test is skipped, which CI does not allow.
fn gpu() -> Option<Gpu> {
    let opened = block_on(Device::Gpu.open_if(true));
    if let Err(error) = &opened {
        assert!(std::env::var_os("CI").is_none(), "{error}");
        // Straight to the stream, since the harness hides what a passing test prints.
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: {error}",
            std::thread::current().name().unwrap_or_default()
        );
    }
    opened.ok().flatten()
}

fn job_on(gpu: &Gpu, solver: Solver, epochs: usize, device: Device) -> Job {
    let settings = Settings {
        solver: Some(solver),
        width: Some(9),
        samples: Some(100),
        epochs: Some(epochs),
        ..Settings::default()
    };
    let mut job = Job::new(&PENDULUM, &Settings { device: Some(device), ..settings }).unwrap();
    job.use_gpu(gpu);
    job
}

#[test]
fn a_gpu_agrees_with_pytorch_and_with_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let checks = [
        block_on(parity::against_pytorch(Some(&gpu), Precision::F32)).unwrap(),
        block_on(parity::against_cpu(&gpu)).unwrap(),
    ]
    .concat();
    assert_eq!(checks.len(), 24);
    assert!(checks.iter().all(|check| check.passes()), "{checks:#?}");
}

#[test]
fn a_model_from_a_gpu_loads_and_evaluates_on_both() {
    let Some(gpu) = gpu() else { return };
    let trained = job_on(&gpu, Solver::Lm, 3, Device::Gpu).run().unwrap();
    assert!(
        trained.report.device == gpu.adapter.api && trained.report.eps_h.unwrap() < 0.02,
        "{:?}",
        trained.report
    );
    let learned = Learned::from_bytes(&trained.learned.model().to_bytes()).unwrap();
    let points = learned.measuring_points().thinned(50);
    let [on_gpu, on_cpu] = [Device::Gpu, Device::Cpu]
        .map(|device| block_on(learned.evaluate_on(device, &points, Order::Number(4))).unwrap());
    assert_close(&on_gpu.energies, &on_cpu.energies, 1e-4);
    assert_ne!(on_gpu, on_cpu, "f32 and f64 cannot agree in every digit");
}

#[test]
fn an_epoch_takes_few_launches_and_no_reading_of_its_own() {
    let Some(gpu) = gpu() else { return };
    let mut job = job_on(&gpu, Solver::AdamW, 100, Device::Gpu);
    block_on(job.next()).unwrap();
    let before = shnn::gpu::counts();
    assert_eq!(block_on(job.next()).unwrap().unwrap().losses.epoch, 39);
    let after = shnn::gpu::counts();
    assert_eq!((after.launches - before.launches, after.readings - before.readings), (20 * 42, 2));
}

#[test]
fn a_lost_device_under_auto_hands_over_to_the_cpu() {
    let Some(gpu) = gpu() else { return };
    let mut job = job_on(&gpu, Solver::AdamW, 300, Device::Auto);
    let on_gpu = block_on(job.next()).unwrap().unwrap();
    gpu.destroy();
    let on_cpu = block_on(job.next()).unwrap().unwrap();
    assert_eq!((on_gpu.device, on_cpu.device), (gpu.adapter.api, "cpu"));
    assert_close(&[on_cpu.losses.test / on_gpu.losses.test], &[1.0], 1e-4);
    let report = job.run().unwrap().report;
    assert!(
        report.epochs == 300 && report.warnings.iter().any(|warning| warning.contains("went on on the CPU")),
        "{report:?}"
    );
}

#[test]
fn a_lost_device_that_was_named_is_an_error_that_keeps_the_best_weights() {
    for solver in [Solver::AdamW, Solver::Lm] {
        let Some(gpu) = gpu() else { return };
        let mut job = job_on(&gpu, solver, 300, Device::Gpu);
        block_on(job.next()).unwrap();
        let before = block_on(job.best()).unwrap();
        gpu.destroy();
        assert!(block_on(job.next()).unwrap_err().is_device_failure());
        assert_eq!(block_on(job.best()).unwrap().model(), before.model());
    }
}

#[test]
fn auto_takes_no_software_adapter_and_no_gpu_for_a_small_job() {
    assert!(block_on(Device::Auto.find()).unwrap().is_none_or(|adapter| !adapter.is_software));
    let wants_gpu = |settings: Settings| Job::new(&PENDULUM, &settings).unwrap().wants_gpu();
    assert!(
        !wants_gpu(Settings::default())
            && !wants_gpu(Settings { solver: Some(Solver::AdamW), epochs: Some(100), ..Settings::default() })
    );
    assert!(wants_gpu(Settings {
        layers: Some(4),
        width: Some(600),
        samples: Some(20_000),
        ..Settings::default()
    }));
}
