//! Reads `functions.txt`, whose first lines give its notation.

use crate::function::Function;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Batched,
    Strided,
}

/// A type of element: its name in C, and as a `hipDataType`.
pub type Element = (&'static str, &'static str);

pub struct Routine {
    pub chapter: &'static str,
    /// With `?` for the precision and `%` for the form.
    pub name: &'static str,
    precisions: &'static str,
    forms: &'static str,
    pub implementation: &'static str,
    pub parameters: Vec<&'static str>,
}

/// A precision's element, and that element's real part.
fn elements(letter: &str) -> [Element; 2] {
    let (float, double) = (("float", "HIP_R_32F"), ("double", "HIP_R_64F"));
    match letter {
        "H" => [("hipblasHalf", "HIP_R_16F"); 2],
        "Bf" => [("hipblasBfloat16", "HIP_R_16BF"); 2],
        "S" => [float; 2],
        "D" => [double; 2],
        "C" => [("hipComplex", "HIP_C_32F"), float],
        "Z" => [("hipDoubleComplex", "HIP_C_64F"), double],
        "*" => [("void", "UNTYPED"); 2],
        _ => panic!("there is no precision {letter}"),
    }
}

pub fn routines() -> Vec<Routine> {
    let mut routines = Vec::new();
    for chapter in include_str!("../functions.txt").split("\n\n# ").skip(1) {
        let mut lines = chapter.lines();
        let chapter = lines.next().expect("a chapter has a title");
        for line in lines {
            let words: Vec<_> = line.split(' ').collect();
            let [name, precisions, forms, implementation, ref parameters @ ..] = words[..] else { panic!("{line}") };
            routines.push(Routine { chapter, name, precisions, forms, implementation, parameters: parameters.into() });
        }
    }
    routines
}

impl Routine {
    /// Each precision's prefix and letter.
    pub fn precisions(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.precisions.split(',').map(|precision| precision.split_once('=').unwrap_or((precision, precision)))
    }

    pub fn forms(&self) -> impl Iterator<Item = (Form, &'static str)> {
        let all = [('p', Form::Plain, ""), ('b', Form::Batched, "Batched"), ('s', Form::Strided, "StridedBatched")];
        all.into_iter().filter(|(letter, ..)| self.forms.contains(*letter)).map(|(_, form, name)| (form, name))
    }

    pub fn has_wide_forms(&self) -> bool {
        self.forms.contains('6')
    }

    pub fn functions(&self) -> Vec<Function> {
        let mut functions = Vec::new();
        for (prefix, letter) in self.precisions() {
            for (form, form_name) in self.forms() {
                let name = format!("hipblas{}", self.name.replace('?', prefix).replace('%', form_name));
                let wide = self.has_wide_forms().then(|| (format!("{name}_64"), "int64_t"));
                for (name, index) in [(name, "int")].into_iter().chain(wide) {
                    functions.push(Function::new(self, name, form, elements(letter), index));
                }
            }
        }
        functions
    }
}
