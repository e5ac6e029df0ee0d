//! One of hipBLAS's functions: a routine in one precision and form.

use crate::table::{Element, Form, Routine};

pub struct Function {
    pub name: String,
    implementation: &'static str,
    form: Form,
    /// The element, and its real part.
    elements: [Element; 2],
    /// The type of a size.
    index: &'static str,
    parameters: Vec<String>,
    arguments: Vec<String>,
}

impl Function {
    pub fn new(routine: &Routine, name: String, form: Form, elements: [Element; 2], index: &'static str) -> Self {
        let (implementation, parameters) = (routine.implementation, vec!["hipblasHandle_t handle".into()]);
        let mut function = Self { name, implementation, form, elements, index, parameters, arguments: Vec::new() };
        let mut words = routine.parameters.clone();
        if !words.contains(&"#") {
            words.insert(words.iter().position(|word| word.starts_with('=')).unwrap_or(words.len()), "#");
        }
        words.into_iter().for_each(|word| function.add(word));
        function
    }

    fn add(&mut self, word: &str) {
        match word.split_at(1) {
            ("#", _) if self.form == Form::Plain => {}
            ("#", _) => self.parameters.push(format!("{} batchCount", self.index)),
            ("+", value) => self.arguments.push(value.into()),
            ("@", rest) => {
                let (ty, name) = rest.split_once(':').expect("a parameter has a type and a name");
                self.add_plain(&ty.replace('~', " ").replace('*', " *"), name);
            }
            (sign @ ("$" | "<" | ">" | "="), rest) => self.add_pointer(sign, rest),
            _ => {
                let ty = match word {
                    "trans" | "transA" | "transB" => "hipblasOperation_t",
                    "uplo" => "hipblasFillMode_t",
                    "diag" => "hipblasDiagType_t",
                    "side" => "hipblasSideMode_t",
                    _ => self.index,
                };
                self.add_plain(ty, word);
            }
        }
    }

    fn add_plain(&mut self, ty: &str, name: &str) {
        self.parameters.push(format!("{ty} {name}").replace("* ", "*"));
        self.arguments.push(name.into());
    }

    fn add_pointer(&mut self, sign: &str, rest: &str) {
        let (rest, step) = rest.split_once('/').map_or((rest, None), |(rest, step)| (rest, Some(step)));
        let (name, kind) = rest.split_once(':').unwrap_or((rest, ""));
        let (element, mut ty) = match kind {
            "R" => self.elements[1],
            "I" => (self.index, if self.index == "int" { "HIP_R_32I" } else { "HIP_R_64I" }),
            _ => self.elements[0],
        };
        let is_array = matches!(sign, "<" | ">");
        let is_indirect = is_array && self.form == Form::Batched;
        let constness = if matches!(sign, "$" | "<") { "const " } else { "" };
        let is_list = is_indirect && (element != "void" || kind.ends_with("[]"));
        let declarator = if is_list { format!("*const {name}[]") } else { format!("*{name}") };
        self.parameters.push(format!("{constness}{element} {declarator}"));
        let own_type = format!("{name}Type");
        if kind.starts_with('*') {
            self.parameters.push(format!("hipDataType {own_type}"));
            ty = &own_type;
        }
        if !is_array {
            return self.arguments.push(format!("Pointer{{{name}, {ty}}}"));
        }
        self.parameters.extend(step.map(|step| format!("{} {step}", self.index)));
        let stride = if self.form == Form::Strided { format!("{name}Stride") } else { "0".into() };
        self.parameters.extend((self.form == Form::Strided).then(|| format!("hipblasStride {stride}")));
        self.arguments.push(format!("Array{{{name}, {ty}, {}, {stride}, {is_indirect}}}", step.unwrap_or("PACKED")));
    }

    pub fn declaration(&self) -> String {
        format!("hipblasStatus_t {}({})", self.name, self.parameters.join(", "))
    }

    pub fn definition(&self) -> String {
        let count = if self.form == Form::Plain { "1" } else { "batchCount" };
        let (routine, arguments) = (self.implementation, self.arguments.join(", "));
        format!("{} {{ return run({routine}, handle, {count}, {arguments}); }}", self.declaration())
    }
}
