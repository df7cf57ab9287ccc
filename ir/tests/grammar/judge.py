"""Does the work of llvm-as, llvm-dis and llvm-link for many modules in one process.

usage: judge.py LIBRARY

A request is a letter, a 32-bit length and a module in either form: `b` asks for its bitcode, `t` for
its text, `l` for its text after a link, and `v` for the verifier's verdict. An answer is `+` or `-`, a
length and the bytes.
"""
import ctypes
import struct
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p

llvm = ctypes.CDLL(sys.argv[1])


def call(name, result, *arguments):
    function = getattr(llvm, "LLVM" + name)
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


def taken(message):
    text = ctypes.cast(message, c_char_p).value or b""
    call("DisposeMessage", None, message)
    return text


def linked(buffer, context):
    """As in llvm-link, the linker loads each body when it comes to it."""
    module, result = c_void_p(), call("ModuleCreateWithNameInContext", c_void_p, b"", context)
    if call("GetBitcodeModuleInContext2", ctypes.c_int, context, buffer, byref(module)):
        return False, b"LLVM cannot open the bitcode"
    if call("LinkModules2", ctypes.c_int, result, module):
        return False, b"LLVM cannot link the bitcode"
    return True, taken(call("PrintModuleToString", c_void_p, result))


def answer(letter, source, context):
    buffer = call("CreateMemoryBufferWithMemoryRangeCopy", c_void_p, source, c_size_t(len(source)), b"")
    if letter == b"l":
        return linked(buffer, context)
    module, message = c_void_p(), c_void_p()
    if call("ParseIRInContext", ctypes.c_int, context, buffer, byref(module), byref(message)):
        return False, taken(message)
    if letter == b"t":
        return True, taken(call("PrintModuleToString", c_void_p, module))
    if letter == b"v":
        return_status = 2
        return not call("VerifyModule", ctypes.c_int, module, return_status, byref(message)), taken(message)
    written = call("WriteBitcodeToMemoryBuffer", c_void_p, module)
    bitcode = ctypes.string_at(call("GetBufferStart", c_void_p, written), call("GetBufferSize", c_size_t, written))
    call("DisposeMemoryBuffer", None, written)
    return True, bitcode


while head := sys.stdin.buffer.read(5):
    letter, length = struct.unpack("<cI", head)
    context = call("ContextCreate", c_void_p)
    if hasattr(llvm, "LLVMContextSetOpaquePointers"):
        call("ContextSetOpaquePointers", None, context, 1)
    is_good, data = answer(letter, sys.stdin.buffer.read(length), context)
    call("ContextDispose", None, context)
    sys.stdout.buffer.write(struct.pack("<cI", b"+" if is_good else b"-", len(data)) + data)
    sys.stdout.buffer.flush()
