// What LLVM's C API lacks.

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

// Bits 64 * index and up of an integer or floating-point constant of any width.
extern "C" uint64_t rosehip_constant_word(LLVMValueRef value, unsigned index) {
  auto *number = dyn_cast<ConstantFP>(unwrap(value));
  APInt bits = number ? number->getValueAPF().bitcastToAPInt() : unwrap<ConstantInt>(value)->getValue();
  return index < bits.getNumWords() ? bits.getRawData()[index] : 0;
}

// Moves an instruction and all after it to a new block, to which the old one then branches.
extern "C" LLVMBasicBlockRef rosehip_split_block(LLVMValueRef before) {
  auto *instruction = unwrap<Instruction>(before);
  return wrap(instruction->getParent()->splitBasicBlock(instruction));
}

// Moves all of a function's blocks to the end of another.
extern "C" void rosehip_move_blocks(LLVMValueRef from, LLVMValueRef to) {
  auto *target = unwrap<Function>(to);
  target->splice(target->end(), unwrap<Function>(from));
}

extern "C" void rosehip_strip_debug_info(LLVMValueRef function) { stripDebugInfo(*unwrap<Function>(function)); }

extern "C" LLVMValueRef rosehip_clone_function(LLVMValueRef function) {
  ValueToValueMapTy copies;
  return wrap(CloneFunction(unwrap<Function>(function), copies));
}
