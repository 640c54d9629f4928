use super::{ModelArgs, coordinate};
use crate::failure::{Failure, Outcome};
use crate::files::Output;
use crate::image;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shnn::figures::{View, ViewOptions, view};
use std::path::PathBuf;

const SIZE: [u32; 2] = [760, 620];
const WIDE_SIZE: [u32; 2] = [1100, 520];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The figure
    #[arg(long, value_name = "NAME", default_value_t, value_parser = view_names())]
    view: View,
    /// The file to write: .svg, .png, or .csv for the figure's numbers
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The coordinates across and up, such as q1,q2 (default: the first position and momentum)
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    axes: Option<Vec<String>>,
    /// A state that the slice goes through (default: the middle of the data)
    #[arg(long, value_name = "P,Q", allow_hyphen_values = true, value_delimiter = ',', value_parser = coordinate)]
    through: Option<Vec<f64>>,
    /// Where the orbits start
    #[arg(long, value_name = "P,Q", allow_hyphen_values = true, value_delimiter = ',', value_parser = coordinate)]
    from: Option<Vec<f64>>,
    /// How long the orbits last (default: 50 times the model's h)
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    duration: Option<f64>,
}

fn view_names() -> impl TypedValueParser<Value = View> {
    let names = View::all().filter(|view| !view.is_live()).map(<&str>::from);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<View>())
}

pub fn run(Args { model, view: name, output, axes, through, from, duration }: Args) -> Outcome {
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["svg", "png", "csv"].contains(&extension.as_str()) {
        return Err(Failure::in_file(&output, "has no known format. End the name in .svg, .png or .csv"));
    }
    let output = Output::new(&output)?;
    let sheet = view(
        &model.open()?,
        name,
        &ViewOptions { order: model.order, axes, through, start: from, duration },
    )?;
    let size = if sheet.columns > 1 { WIDE_SIZE } else { SIZE };
    output.write(&match extension.as_str() {
        "svg" => image::svg(&sheet, size).into(),
        "png" => image::png(&sheet, size)?,
        _ => sheet.to_csv().into(),
    })
}
