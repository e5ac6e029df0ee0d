//! Writes a kernel as HIP source, which needs the definitions in `host.h`.

use crate::scalar::{BOOL, Binary, Comparison, I32, I64, Type, U32, U64, Unary};
use crate::syntax::*;

const AXES: [&str; 3] = ["x", "y", "z"];

pub fn kernel(kernel: &Kernel, name: &str) -> String {
    let mut printer = Printer { kernel, text: String::new(), depth: 0, enclosing: vec![] };
    printer.signature(name);
    printer.depth = 1;
    printer.declarations();
    printer.depth = 0;
    printer.body(&kernel.body);
    printer.line("}");
    printer.text
}

pub fn launch(launch: &Launch) -> String {
    let arguments = ARGUMENTS.iter().zip(launch.arguments).map(|((name, _), value)| format!("{name} = {value}"));
    format!("grid {:?}, block {:?}, {}", launch.grid, launch.block, arguments.collect::<Vec<_>>().join(", "))
}

pub fn array_name(kernel: &Kernel, array: usize) -> String {
    let stem = match kernel.arrays[array].space {
        Space::Input => "in",
        Space::Output => "out",
        Space::Shared | Space::DynamicShared => "shared",
        Space::Lockstep => "lockstep",
        Space::Private => "own",
    };
    format!("{stem}{array}")
}

fn type_name(ty: Type) -> String {
    if ty == BOOL { "bool".into() } else { format!("{}{}", if ty.signed { "i" } else { "u" }, ty.bits) }
}

fn constant(ty: Type, value: i128) -> String {
    match ty {
        BOOL => (value != 0).to_string(),
        U32 => format!("{value}u"),
        U64 => format!("{value}ull"),
        I32 if (0..i32::MAX.into()).contains(&value) => value.to_string(),
        I64 if value == i64::MIN.into() => "i64(1ull << 63)".into(),
        _ => format!("{}({value})", type_name(ty)),
    }
}

fn given(given: Given) -> String {
    match given {
        Given::ThreadIndex(axis) => format!("u32(threadIdx.{})", AXES[axis]),
        Given::BlockIndex(axis) => format!("u32(blockIdx.{})", AXES[axis]),
        Given::BlockSize(axis) => format!("u32(blockDim.{})", AXES[axis]),
        Given::GridSize(axis) => format!("u32(gridDim.{})", AXES[axis]),
        Given::Thread => "t".into(),
        Given::Threads => "threads".into(),
        Given::Block => "block".into(),
        Given::Id => "id".into(),
        Given::Lane => "u32(__lane_id())".into(),
        Given::Argument(index) => ARGUMENTS[index].0.into(),
    }
}

fn binary(operator: Binary, ty: Type, a: &str, b: &str) -> String {
    let name = type_name(ty);
    let symbol = match operator {
        Binary::FloatRatio => return format!("float_ratio({a}, {b})"),
        Binary::DoubleProduct => return format!("double_product({a}, {b})"),
        Binary::Min => return format!("least({a}, {b})"),
        Binary::Max => return format!("most({a}, {b})"),
        Binary::MulHigh => return format!("high_product({a}, {b})"),
        // Promotion to `int` must not bring a signed overflow.
        Binary::Mul if ty.bits < 32 => return format!("{name}(u32({a}) * {b})"),
        Binary::Shl if ty.signed => return format!("{name}({}({a}) << {b})", type_name(ty.unsigned())),
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
    };
    format!("{}({a} {symbol} {b})", if ty.bits < 32 { name.as_str() } else { "" })
}

/// HIP's own function where it has one for the type, and otherwise clang's.
fn atomic(operator: Binary, ty: Type, address: &str, value: &str) -> String {
    if ty.bits == 32 || ty == U64 {
        format!("atomic{operator:?}({address}, {value})")
    } else {
        format!("__atomic_fetch_{}({address}, {value}, __ATOMIC_RELAXED)", format!("{operator:?}").to_lowercase())
    }
}

struct Printer<'a> {
    kernel: &'a Kernel,
    text: String,
    depth: usize,
    /// The ids of the loops and switches round the current statement.
    enclosing: Vec<u32>,
}

impl Printer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(self.depth), line.as_ref());
    }

    fn signature(&mut self, name: &str) {
        let kernel = self.kernel;
        let restrict = if kernel.restrict { "__restrict__ " } else { "" };
        let pointers = (0..INPUTS + OUTPUTS).map(|array| {
            let constant = if array < INPUTS { "const " } else { "" };
            format!("{constant}{} *{restrict}{}", type_name(kernel.arrays[array].ty), array_name(kernel, array))
        });
        let values = ARGUMENTS.iter().map(|(name, ty)| format!("{} {name}", type_name(*ty)));
        let parameters = pointers.chain(values).collect::<Vec<_>>().join(", ");
        let bounds = kernel.launch_bounds.map(|most| format!("__launch_bounds__({most}) ")).unwrap_or_default();
        self.line(format!("__global__ void {bounds}{name}({parameters}, bool never) {{"));
    }

    fn declarations(&mut self) {
        let kernel = self.kernel;
        self.line(if kernel.flat { "NUMBER_THREADS_1D;" } else { "NUMBER_THREADS_3D;" });
        for (index, array) in kernel.arrays.iter().enumerate().filter(|(index, _)| kernel.uses_array(*index)) {
            let (ty, name, length) = (type_name(array.ty), array_name(kernel, index), array.length);
            match array.space {
                Space::Input | Space::Output => {}
                Space::DynamicShared => self.line(format!("{ty} *{name} = ({ty} *)dynamic_shared;")),
                Space::Lockstep if kernel.volatile_lockstep => {
                    self.line(format!("__shared__ volatile {ty} {name}[{length}];"))
                }
                Space::Shared | Space::Lockstep => self.line(format!("__shared__ {ty} {name}[{length}];")),
                Space::Private => self.line(format!("{ty} {name}[{length}] = {{}};")),
            }
        }
        let (statements, expressions) = (kernel.statements(), kernel.expressions());
        for (index, &ty) in kernel.variables.iter().enumerate() {
            if statements.iter().any(|s| s.written_variable() == Some(index))
                || expressions.iter().any(|e| e.operator == Operator::Variable(index))
            {
                self.line(format!("{} v{index} = 0;", type_name(ty)));
            }
        }
    }

    fn body(&mut self, body: &[Statement]) {
        self.depth += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        if !self.kernel.calls(statement) {
            return self.in_place(statement);
        }
        self.line("[&]() __attribute__((noinline)) {");
        self.depth += 1;
        self.in_place(statement);
        self.depth -= 1;
        self.line("}();");
    }

    fn in_place(&mut self, statement: &Statement) {
        let operands: Vec<_> = statement.operands.iter().map(|operand| self.expression(operand)).collect();
        let element = |array| format!("{}[{}]", array_name(self.kernel, array), operands[0]);
        let effect = match statement.action {
            Action::If => return self.branch(statement, &operands[0]),
            Action::Switch(ref cases) => return self.switch(statement, cases, &operands[0]),
            Action::Loop { counter, tests_first } => return self.repeat(statement, counter, tests_first, &operands),
            Action::Jump { target, opaque } => return self.jump(statement, target, opaque, &operands[0]),
            Action::Fork => return self.fork(statement, &operands[0]),
            Action::Machine(counter) => return self.machine(statement, counter, &operands),
            Action::Goto(ref labels) => return self.choose(&operands[0], labels.iter().map(|id| format!("label{id}"))),
            Action::Label => format!("label{}:", statement.id),
            Action::Trap { asserts: true } => format!("assert(!{})", operands[0]),
            Action::Trap { asserts: false } => format!("if ({}) __builtin_trap()", operands[0]),
            Action::Post(Signal { array, spelling, has_mailbox }) => {
                format!("post<{spelling:?}, {has_mailbox}>({}, {})", array_name(self.kernel, array), operands[0])
            }
            Action::Await(Signal { array, spelling, has_mailbox }, _) => {
                format!("await<{spelling:?}, {has_mailbox}>(&{})", element(array))
            }
            Action::Locked(Lock { array, compares, is_enclosed }) => {
                format!("add_under_lock<{compares}, {is_enclosed}>(&{}, {})", element(array), operands[1])
            }
            Action::Assign(_) => operands[0].clone(),
            Action::Store(array) => format!("{} = {}", element(array), operands[1]),
            Action::Atomic { operator, array, .. } => {
                atomic(operator, self.kernel.arrays[array].ty, &format!("&{}", element(array)), &operands[1])
            }
            Action::Copy { to, from, count } => {
                format!("copy<{count}>(&{}, &{}[{}])", element(to), array_name(self.kernel, from), operands[1])
            }
            Action::Ticket(array) => format!("draw_ticket(&{})", element(array)),
            Action::Barrier => "__syncthreads()".into(),
            Action::BlockVote(Vote::Tally, _) => format!("__syncthreads_count({})", operands[0]),
            Action::BlockVote(Vote::Any, _) => format!("__syncthreads_or({}) != 0", operands[0]),
            Action::BlockVote(Vote::All, _) => format!("__syncthreads_and({}) != 0", operands[0]),
            Action::WarpVote(Vote::Tally, _) => format!("__ballot({})", operands[0]),
            Action::WarpVote(Vote::Any, _) => format!("__any({}) != 0", operands[0]),
            Action::WarpVote(Vote::All, _) => format!("__all({}) != 0", operands[0]),
            Action::Shuffle { source, width, .. } => {
                let suffix = if source == Source::Lane { String::new() } else { format!("_{source:?}").to_lowercase() };
                format!("__shfl{suffix}({}, {}, {width})", operands[0], operands[1])
            }
        };
        let result = statement.written_variable().map(|variable| format!("v{variable} = ")).unwrap_or_default();
        self.line(format!("{result}{effect};"));
    }

    fn branch(&mut self, statement: &Statement, condition: &str) {
        self.line(format!("if ({condition}) {{"));
        self.body(&statement.bodies[0]);
        if !statement.bodies[1].is_empty() {
            self.line("} else {");
            self.body(&statement.bodies[1]);
        }
        self.line("}");
    }

    fn fork(&mut self, statement: &Statement, condition: &str) {
        for (side, opening) in [format!("if ({condition}) {{"), "} else {".into()].into_iter().enumerate() {
            self.line(opening);
            self.body(&statement.bodies[side]);
            self.line("  __syncthreads();");
            self.body(&statement.bodies[side + 2]);
        }
        self.line("}");
    }

    fn choose(&mut self, value: &str, labels: impl Iterator<Item = String>) {
        let cases: String = labels.enumerate().map(|(case, label)| format!("case {case}: goto {label}; ")).collect();
        self.line(format!("switch ({value}) {{ {cases}}}"));
    }

    fn machine(&mut self, statement: &Statement, counter: usize, choices: &[String]) {
        let id = statement.id;
        let states = (0..statement.bodies.len()).map(|state| format!("state{id}_{state}"));
        self.line(format!("v{counter} = 0;"));
        self.choose(&choices[0], states.clone());
        for ((label, body), choice) in states.clone().zip(&statement.bodies).zip(&choices[1..]) {
            self.line(format!("{label}:;"));
            self.body(body);
            self.line(format!("if (++v{counter} >= {FUEL}) goto done{id};"));
            self.choose(choice, states.clone());
        }
        self.line(format!("done{id}:;"));
    }

    fn switch(&mut self, statement: &Statement, cases: &[Case], value: &str) {
        self.line(format!("switch ({value}) {{"));
        self.enclosing.push(statement.id);
        for (case, body) in cases.iter().zip(&statement.bodies) {
            let labels: Vec<_> = case.labels.iter().map(|label| format!("case {label}:")).collect();
            self.line(if labels.is_empty() { "default:".into() } else { labels.join(" ") });
            self.body(body);
            self.line(if case.falls_through { "  /* falls through */;" } else { "  break;" });
        }
        self.enclosing.pop();
        self.line("}");
    }

    fn repeat(&mut self, statement: &Statement, counter: usize, tests_first: bool, operands: &[String]) {
        let (first, test, next) = (&operands[0], &operands[1], &operands[2]);
        let start = self.text.len();
        if tests_first {
            self.line(format!("for (v{counter} = {first}; {test}; v{counter} = {next}) {{"));
        } else {
            self.line(format!("v{counter} = {first};"));
            self.line("do {");
        }
        self.enclosing.push(statement.id);
        self.body(&statement.bodies[0]);
        self.enclosing.pop();
        self.label(format!("next{}", statement.id), start);
        self.line(if tests_first { "}".into() } else { format!("}} while (v{counter} = {next}, {test});") });
        self.label(format!("done{}", statement.id), start);
    }

    /// Places a label if the text from `start` on jumps to it.
    fn label(&mut self, label: String, start: usize) {
        if self.text[start..].contains(&format!("goto {label};")) {
            self.line(format!("{label}:;"));
        }
    }

    fn jump(&mut self, statement: &Statement, target: Target, opaque: bool, condition: &str) {
        self.line(format!("if ({condition}{}) {{", if opaque { " != never" } else { "" }));
        self.body(&statement.bodies[0]);
        let innermost = self.enclosing.last().copied();
        self.line(match target {
            Target::Return => "  return;".into(),
            Target::Break(id) if Some(id) == innermost => "  break;".into(),
            Target::Continue(id) if Some(id) == innermost => "  continue;".into(),
            Target::Label(id) => format!("  goto label{id};"),
            Target::Break(id) => format!("  goto done{id};"),
            Target::Continue(id) => format!("  goto next{id};"),
        });
        self.line("}");
    }

    /// The text has exactly the expression's type, and needs no further brackets.
    fn expression(&self, expression: &Expression) -> String {
        let operands: Vec<_> = expression.operands.iter().map(|operand| self.expression(operand)).collect();
        let ty = expression.ty;
        match expression.operator {
            Operator::Constant(value) => constant(ty, value),
            Operator::Variable(variable) => format!("v{variable}"),
            Operator::Given(value) => given(value),
            Operator::Cast => format!("{}({})", type_name(ty), operands[0]),
            Operator::Unary(Unary::Not) => format!("{}(~{})", type_name(ty), operands[0]),
            Operator::Unary(Unary::Root) => format!("root({})", operands[0]),
            Operator::Unary(Unary::CountOnes) => format!("count_ones({})", operands[0]),
            Operator::Unary(Unary::LeadingZeros) => format!("leading_zeros({})", operands[0]),
            Operator::Unary(Unary::ReverseBits) => format!("reverse_bits({})", operands[0]),
            Operator::Binary(operator) => binary(operator, ty, &operands[0], &operands[1]),
            Operator::Compare(comparison) => {
                let symbol = match comparison {
                    Comparison::Equal => "==",
                    Comparison::Unequal => "!=",
                    Comparison::Less => "<",
                    Comparison::AtMost => "<=",
                    Comparison::Greater => ">",
                    Comparison::AtLeast => ">=",
                };
                format!("({} {symbol} {})", operands[0], operands[1])
            }
            Operator::Select => format!("({} ? {} : {})", operands[0], operands[1], operands[2]),
            // LLVM may reorder a thread's plain accesses, for AMD's GPUs too, if it can tell that they differ.
            Operator::Load(array)
                if self.kernel.arrays[array].space == Space::Lockstep && !self.kernel.volatile_lockstep =>
            {
                format!("{}[{} + never]", array_name(self.kernel, array), operands[0])
            }
            Operator::Load(array) => format!("{}[{}]", array_name(self.kernel, array), operands[0]),
        }
    }
}
