//! Finds the chain of linear layers among a checkpoint's tensors.

use crate::tensors::Tensor;
use crate::{ImportError, Inputs};
use pytorch_reader::DType;
use shnn_model::{Architecture, MAX_LAYERS, Precision, Weights};

/// Words in layers' names that say where they stand, when numbers do not.
const FIRST: [&str; 4] = ["in", "input", "inp", "first"];
const LAST: [&str; 6] = ["out", "output", "head", "final", "last", "readout"];

fn refused(problem: String) -> ImportError {
    ImportError::NotAnMlp(problem)
}

/// A name without its numbers, and the numbers.
fn split(name: &str) -> (String, Vec<u64>) {
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    (name.replace(|c: char| c.is_ascii_digit(), ""), numbers.collect())
}

/// Neither kind of file keeps the order of its tensors, so names and shapes must give it.
fn in_order<'a, 'b>(matrices: Vec<&'a Tensor<'b>>) -> Result<Vec<&'a Tensor<'b>>, ImportError> {
    let stands = |tensor: &Tensor| {
        let has = |words: &[&str]| {
            tensor.name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
        };
        let is_fed =
            matrices.iter().any(|other| other.name != tensor.name && other.shape[0] == tensor.shape[1]);
        if tensor.shape[0] == 1 || has(&LAST) { 2 } else { u8::from(is_fed && !has(&FIRST)) }
    };
    let mut keys: Vec<_> =
        matrices.iter().map(|tensor| (stands(tensor), split(&tensor.name), *tensor)).collect();
    keys.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    for ((stand, (stem, _), before), (next_stand, (next_stem, _), after)) in
        keys.iter().zip(keys.iter().skip(1))
    {
        let (first, second) = (&before.name, &after.name);
        if after.shape[1] != before.shape[0] {
            return Err(refused(format!(
                "has layers that do not join: `{first}` is {:?} and `{second}` is {:?}",
                before.shape, after.shape
            )));
        }
        if stand == next_stand && stem != next_stem {
            return Err(refused(format!(
                "does not show whether `{first}` or `{second}` comes first. Number the layers"
            )));
        }
    }
    Ok(keys.into_iter().map(|(.., tensor)| tensor).collect())
}

pub(crate) fn assemble(mut tensors: Vec<Tensor>, inputs: Inputs) -> Result<Weights, ImportError> {
    // What is saved beside the network, such as an optimiser's state, is under another top key.
    let top = |tensor: &Tensor| tensor.name.split('.').next().unwrap_or_default().to_owned();
    let is_weight = |tensor: &Tensor| tensor.name.ends_with("weight");
    let tops: Vec<_> = tensors.iter().filter(|tensor| is_weight(tensor)).map(top).collect();
    let is_wrapped = tops.iter().all(|key| *key == tops[0]);
    tensors.retain(|tensor| !is_wrapped || tops.contains(&top(tensor)));

    if tops.len() > MAX_LAYERS + 1 {
        return Err(ImportError::Limit(format!("a network may have {MAX_LAYERS} layers")));
    }
    let matrices =
        in_order(tensors.iter().filter(|tensor| is_weight(tensor) && tensor.shape.len() == 2).collect())?;
    let bias_name = |matrix: &Tensor| format!("{}bias", matrix.name.trim_end_matches("weight"));
    let belongs = |tensor: &&Tensor| {
        matrices.iter().any(|matrix| matrix.name == tensor.name || bias_name(matrix) == tensor.name)
    };
    if let Some(other) = tensors.iter().find(|tensor| !belongs(tensor)) {
        return Err(refused(format!("has `{}`, which is no part of a linear layer", other.name)));
    }
    let Some((output, layers @ [first, ..])) = matrices.split_last() else {
        return Err(refused("has fewer than two linear layers".into()));
    };
    if output.shape[0] != 1 {
        return Err(refused(format!("has {} outputs", output.shape[0])));
    }
    let (dim, widths) = (first.shape[1], layers.iter().map(|layer| layer.shape[0]).collect());
    let architecture = Architecture { dim, angles: Vec::new(), widths };
    if let Some(limit) = architecture.broken_limit() {
        return Err(ImportError::Limit(limit));
    }

    let is_double = matrices.iter().any(|matrix| matrix.format == Some(DType::F64));
    let mut weights = Weights {
        architecture,
        precision: if is_double { Precision::F64 } else { Precision::F32 },
        values: Vec::new(),
    };
    for layer in layers {
        weights.values.extend(layer.values()?);
        weights.values.extend(match tensors.iter().find(|tensor| tensor.name == bias_name(layer)) {
            Some(bias) if bias.shape == layer.shape[..1] => bias.values()?,
            Some(bias) => return Err(refused(format!("has the wrong shape in `{}`", bias.name))),
            None => vec![0.0; layer.shape[0]],
        });
    }
    // The output's bias is only a constant in H.
    weights.values.extend(output.values()?);
    if inputs == Inputs::Qp {
        weights.ends_mut()[0].chunks_mut(dim).for_each(|row| row.rotate_left(dim / 2));
    }
    Ok(weights)
}
