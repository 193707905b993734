//! Draws a lesson's `[picture]`: the original, the CPU's version, and two runs of each stage.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use warplings::analysis::Recording;
use warplings::lesson::{Arrays, PUBLIC_SEED, Picture};
use warplings::runner::{Options, Runner};

use super::parts::{self, code, counted, figure};
use crate::directive::Directive;

const SEEDS: [u64; 2] = [0, 1];

/// Stands in where a label or a colour is no number that could be drawn.
const NO_COLOUR: [u8; 3] = [255, 0, 255];

pub fn image(directive: &mut Directive<'_>) -> Result<String> {
    let (lesson, stages) = (directive.lesson()?, directive.stages()?);
    let picture = lesson.manifest().picture.as_ref().context("the manifest has no [picture]")?;
    let case = lesson.case(&directive.option("case").map_or_else(|| stages[0].case(None).map(|it| it.case), Ok)?)?;
    let (problem, runner) = (lesson.problem(case, PUBLIC_SEED)?, Runner::new(lesson, Options::default())?);
    let width = lesson.row(&case.name, &picture.indices).context("the picture's `indices` have no `row`")?;
    let (original, wanted) = (colours(&problem.inputs, &picture.original)?, paint(picture, &problem.expected)?);

    let mut panels = panel(&original, width, "The original", "")? + &panel(&wanted, width, "On the CPU", "")?;
    for staged in &stages {
        let run = |seed: &u64| {
            let run = runner.observe(staged.stage, &staged.kernel, &problem, *seed, Recording::default())?;
            let outputs = run.outputs.with_context(|| format!("stage `{}` does not finish", staged.name()))?;
            Ok((paint(picture, &outputs)?, outputs))
        };
        let runs = SEEDS.par_iter().map(run).collect::<Result<Vec<_>>>()?;
        for (index, (pixels, outputs)) in runs.iter().enumerate() {
            let remark = match index {
                0 => off_by(pixels, &wanted, "the CPU's"),
                _ if *outputs == runs[0].1 => "the same bits as seed 0".into(),
                _ if *pixels == runs[0].0 => "looks the same, but other bits".into(),
                _ => off_by(pixels, &runs[0].0, "seed 0's"),
            };
            panels += &panel(pixels, width, &format!("{}, seed {}", code(staged.name()), SEEDS[index]), &remark)?;
        }
    }
    let caption = format!("Case {}, on the simulator.", parts::case(&case.name, &problem.own_params()));
    Ok(figure("images", &format!(r#"<div class="panels">{panels}</div>"#), &caption))
}

fn off_by(pixels: &[[u8; 3]], others: &[[u8; 3]], whose: &str) -> String {
    match pixels.iter().zip(others).filter(|(a, b)| a != b).count() as u64 {
        0 => format!("the same picture as {whose}"),
        count => format!("{} unlike {whose}", counted(count, "pixel")),
    }
}

fn colours(arrays: &Arrays, name: &str) -> Result<Vec<[u8; 3]>> {
    let floats = arrays.get(name).and_then(|array| array.as_slice::<f32>());
    let colour = |rgb: &[f32; 3]| match rgb.iter().all(|value| value.is_finite()) {
        true => rgb.map(|value| (value * 255.0).round() as u8),
        false => NO_COLOUR,
    };
    Ok(floats.with_context(|| format!("there is no f32 buffer `{name}`"))?.as_chunks().0.iter().map(colour).collect())
}

fn paint(picture: &Picture, outputs: &Arrays) -> Result<Vec<[u8; 3]>> {
    let palette = colours(outputs, &picture.palette)?;
    let indices = outputs.get(&picture.indices).with_context(|| format!("there is no output `{}`", picture.indices))?;
    let indices = indices.numbers().map(|index| index.as_f64() as i64 as usize);
    Ok(indices.map(|index| palette.get(index).copied().unwrap_or(NO_COLOUR)).collect())
}

fn panel(pixels: &[[u8; 3]], width: usize, title: &str, remark: &str) -> Result<String> {
    let (mut png, height) = (Vec::new(), pixels.len() / width);
    let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
    let image = format!(r#"<img src="{source}" width="{width}" height="{height}" alt="">"#);
    Ok(format!("<div>{image}{title}<small>{remark}</small></div>"))
}
