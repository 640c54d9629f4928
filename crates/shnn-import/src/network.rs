//! Finds the chain of linear layers among a checkpoint's tensors.

use crate::contents::Contents;
use crate::tensors::Tensor;
use crate::{ImportError, Inputs};
use pytorch_reader::DType;
use shnn_model::{Architecture, MAX_LAYERS, Precision, Weights};

/// Words in layers' names that say where they stand, when numbers do not.
const FIRST: [&str; 4] = ["in", "input", "inp", "first"];
const LAST: [&str; 6] = ["out", "output", "head", "final", "last", "readout"];
/// Parts of the keys under which a training loop saves its own state.
const BOOKKEEPING: [&str; 7] = ["opt", "sched", "loss", "history", "epoch", "step", "rng"];

fn refused(problem: String) -> ImportError {
    ImportError::NotAnMlp(problem)
}

/// A name without its numbers, and the numbers.
fn split(name: &str) -> (String, Vec<u64>) {
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    (name.replace(|c: char| c.is_ascii_digit(), ""), numbers.collect())
}

fn check_joins(matrices: &[&Tensor]) -> Result<(), ImportError> {
    match matrices.windows(2).find(|pair| pair[1].shape[1] != pair[0].shape[0]) {
        Some([before, after]) => Err(refused(format!(
            "has more than one network, or layers that do not join: `{}` is {:?} and `{}` is {:?}",
            before.name, before.shape, after.name, after.shape
        ))),
        _ => Ok(()),
    }
}

fn by_names<'a, 'b>(matrices: &[&'a Tensor<'b>]) -> Result<Vec<&'a Tensor<'b>>, ImportError> {
    let stands = |tensor: &Tensor| {
        let has = |words: &[&str]| {
            tensor.name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
        };
        let is_fed =
            matrices.iter().any(|other| other.name != tensor.name && other.shape[0] == tensor.shape[1]);
        if tensor.shape[0] == 1 || has(&LAST) { 2 } else { u8::from(is_fed && !has(&FIRST)) }
    };
    let mut keyed: Vec<_> =
        matrices.iter().map(|tensor| ((stands(tensor), split(&tensor.name)), *tensor)).collect();
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    let (keys, ordered): (Vec<_>, Vec<_>) = keyed.into_iter().unzip();
    check_joins(&ordered)?;
    match keys.windows(2).position(|pair| pair[0].0 == pair[1].0 && pair[0].1.0 != pair[1].1.0) {
        Some(index) => Err(refused(format!(
            "does not show whether `{}` or `{}` comes first. Give the layers one name with a number, or save it with torch.save",
            ordered[index].name,
            ordered[index + 1].name
        ))),
        None => Ok(ordered),
    }
}

/// In the order of a whole module, or of their names or, where that fails, of their saving. A
/// safetensors file keeps no order.
fn in_order<'a, 'b>(
    mut matrices: Vec<&'a Tensor<'b>>,
    Contents { saved_keys, layers, .. }: &Contents,
) -> Result<Vec<&'a Tensor<'b>>, ImportError> {
    if let Some(layers) = layers {
        let find = |name: &String| {
            let matrix = matrices.iter().find(|matrix| matrix.name == *name);
            matrix.copied().ok_or_else(|| refused(format!("has no matrix in `{name}`")))
        };
        let ordered = layers.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        return check_joins(&ordered).map(|()| ordered);
    }
    let place = |tensor: &Tensor| {
        let names = |key: &String| {
            tensor.name.strip_suffix(key).is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
        };
        saved_keys.iter().position(names)
    };
    by_names(&matrices).or_else(|error| {
        matrices.sort_by_key(|tensor| place(tensor));
        if matrices.iter().all(|tensor| place(tensor).is_some()) {
            check_joins(&matrices).map(|()| matrices)
        } else {
            Err(error)
        }
    })
}

pub(crate) fn assemble(
    mut tensors: Vec<Tensor>,
    contents: &Contents,
    inputs: Inputs,
) -> Result<Weights, ImportError> {
    let is_weight = |tensor: &Tensor| tensor.name.ends_with("weight");
    // Any other tensor may be a part of H, such as a scale of its inputs, and must not be lost.
    let is_bookkeeping = |tensor: &Tensor| {
        let top = tensor.name.split('.').next().unwrap_or_default().to_lowercase();
        !is_weight(tensor)
            && !tensor.name.ends_with("bias")
            && BOOKKEEPING.iter().any(|word| top.contains(word))
    };
    tensors.retain(|tensor| !is_bookkeeping(tensor));
    let matrices: Vec<_> =
        tensors.iter().filter(|tensor| is_weight(tensor) && tensor.shape.len() == 2).collect();
    if matrices.len() > MAX_LAYERS + 1 {
        return Err(ImportError::Limit(format!("a network may have {MAX_LAYERS} layers")));
    }
    let matrices = in_order(matrices, contents)?;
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
        weights.ends_mut()[0]
            .chunks_mut(dim)
            .for_each(|row| row.rotate_left(shnn_dynamics::Layout::of(dim).dof));
    }
    Ok(weights)
}
