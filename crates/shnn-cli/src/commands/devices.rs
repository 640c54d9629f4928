use crate::failure::{Failure, Outcome};
use crate::files;
use shnn::model::Precision;
use shnn::parity::{self, Check};

#[derive(clap::Args)]
pub struct Args {
    /// Compare each device with PyTorch's reference values, and each GPU with the CPU
    #[arg(long)]
    check: bool,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "check")]
    json: bool,
}

#[derive(serde::Serialize)]
struct Entry {
    /// What `train --json` calls it.
    device: &'static str,
    available: bool,
    software: bool,
    /// Its name, or what it lacks.
    description: String,
}

pub fn run(args: Args) -> Outcome {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let cpu =
        Entry { device: "cpu", available: true, software: false, description: format!("{threads} threads") };
    let (gpus, auto) = pollster::block_on(gpus::list());
    let entries: Vec<_> = [cpu].into_iter().chain(gpus).collect();
    if args.json {
        return files::print_json(&serde_json::json!({ "devices": entries, "auto": auto }));
    }
    files::print(|out| {
        for Entry { device, available, software, description } in &entries {
            let (state, kind) = (
                if *available { "" } else { "not available: " },
                if *software { " (software, never chosen by auto)" } else { "" },
            );
            writeln!(out, "{device:<7} {state}{description}{kind}")?;
        }
        writeln!(
            out,
            "auto    {}",
            if auto == "cpu" { auto.into() } else { format!("{auto} for large jobs, cpu for small ones") }
        )
    })?;
    if args.check { pollster::block_on(check_all()) } else { Ok(()) }
}

async fn check_all() -> Outcome {
    let mut failures = show("cpu, f64", &parity::against_pytorch(None, Precision::F64).await?)?;
    failures += show("cpu, f32", &parity::against_pytorch(None, Precision::F32).await?)?;
    failures += gpus::check().await?;
    if failures == 0 {
        Ok(())
    } else {
        Err(Failure::Other(format!("{failures} checks failed. Do not train on those devices")))
    }
}

/// Prints the checks, and returns how many failed.
fn show(title: &str, checks: &[Check]) -> Outcome<usize> {
    files::print(|out| {
        writeln!(out, "\n{title}")?;
        checks.iter().try_for_each(|check| {
            let verdict = if check.passes() { "ok" } else { "FAILED" };
            writeln!(out, "  {verdict:<7} {:<7.1e} (limit {:.0e})  {}", check.error, check.limit, check.name)
        })
    })?;
    Ok(checks.iter().filter(|check| !check.passes()).count())
}

#[cfg(feature = "gpu")]
mod gpus {
    use super::{Entry, Failure, Outcome, Precision, parity, show};
    use shnn::gpu::{Adapter, Api};

    const APIS: [(Api, &str); 2] = [(Api::Any, "gpu"), (Api::Cuda, "cuda")];

    /// The GPUs, and the device that `auto` gives a large job.
    pub async fn list() -> (Vec<Entry>, &'static str) {
        let mut entries = Vec::new();
        for (api, device) in APIS {
            let present = |found: Adapter| Entry {
                device: found.api,
                available: true,
                software: found.is_software,
                description: found.name,
            };
            match Adapter::find(api).await {
                Ok(found) => entries.extend(found.into_iter().map(present)),
                Err(missing) => {
                    entries.push(Entry { device, available: false, software: false, description: missing.0 })
                }
            }
        }
        (entries, shnn::Device::Auto.find().await.ok().flatten().map_or("cpu", |adapter| adapter.api))
    }

    pub async fn check() -> Outcome<usize> {
        let mut failures = 0;
        for (api, _) in APIS {
            for adapter in Adapter::find(api).await.unwrap_or_default() {
                let gpu = adapter.open().await.map_err(|missing| Failure::Other(missing.0))?;
                let checks = [
                    parity::against_pytorch(Some(&gpu), Precision::F32).await?,
                    parity::against_cpu(&gpu).await?,
                ];
                failures += show(&format!("{}, {}", adapter.api, adapter.name), &checks.concat())?;
            }
        }
        Ok(failures)
    }
}

#[cfg(not(feature = "gpu"))]
mod gpus {
    use super::{Entry, Outcome};

    pub async fn list() -> (Vec<Entry>, &'static str) {
        let description = "this build has no GPU back end".into();
        (vec![Entry { device: "gpu", available: false, software: false, description }], "cpu")
    }

    pub async fn check() -> Outcome<usize> {
        Ok(0)
    }
}
