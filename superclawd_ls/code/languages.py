"""The languages whose structure is known, and what counts as a symbol in each."""

import functools
import importlib
from typing import NamedTuple

import tree_sitter


class Language(NamedTuple):
    family: str  # code can move between the files of one family
    module: str
    symbols: str  # query patterns; `@symbol` is added to the lines that do not place it
    entry: str = "language"


_PYTHON = """
(function_definition)
(class_definition)
(module (expression_statement (assignment left: (identifier)) @symbol))
"""
_FUNCTION = "[(arrow_function) (function_expression) (generator_function) (class)]"
_ECMASCRIPT = f"""
(function_declaration)
(generator_function_declaration)
(class_declaration)
(method_definition)
(variable_declarator name: (identifier) value: {_FUNCTION})
(pair value: {_FUNCTION})
(assignment_expression right: {_FUNCTION})
(program (lexical_declaration (variable_declarator name: (identifier)) @symbol))
(export_statement (lexical_declaration (variable_declarator name: (identifier)) @symbol))
(export_statement value: {_FUNCTION} @symbol)
"""
_JAVASCRIPT = _ECMASCRIPT + "(field_definition)"
_TYPESCRIPT = f"""{_ECMASCRIPT}
(public_field_definition)
(abstract_class_declaration)
(interface_declaration)
(type_alias_declaration)
(enum_declaration)
(internal_module)
"""
_GO = """
(function_declaration)
(method_declaration)
(type_spec)
(source_file (const_declaration (const_spec) @symbol))
(source_file (var_declaration (var_spec) @symbol))
"""
_RUST = """
(function_item)
(function_signature_item)
(struct_item)
(enum_item)
(union_item)
(trait_item)
(impl_item)
(mod_item body: (_))
(const_item)
(static_item)
(type_item)
(macro_definition)
"""
_JAVA_AND_C_SHARP = """
(class_declaration)
(interface_declaration)
(enum_declaration)
(record_declaration)
(method_declaration)
(constructor_declaration)
(field_declaration)
"""
_C_SHARP = f"""{_JAVA_AND_C_SHARP}
(struct_declaration)
(property_declaration)
(local_function_statement)
"""
_C = """
(function_definition)
(struct_specifier name: (_) body: (_))
(union_specifier name: (_) body: (_))
(enum_specifier name: (_) body: (_))
(type_definition)
(preproc_function_def)
(preproc_def value: (_))
"""
_CPP = _C + "(class_specifier name: (_) body: (_))"
_RUBY = """
(method)
(singleton_method)
(class)
(module)
(assignment left: (constant))
"""

_SUFFIXES = {
    "py pyi pyw": Language("python", "python", _PYTHON),
    "js jsx mjs cjs": Language("ecmascript", "javascript", _JAVASCRIPT),
    "ts mts cts": Language("ecmascript", "typescript", _TYPESCRIPT, "language_typescript"),
    "tsx": Language("ecmascript", "typescript", _TYPESCRIPT, "language_tsx"),
    "go": Language("go", "go", _GO),
    "rs": Language("rust", "rust", _RUST),
    "java": Language("java", "java", _JAVA_AND_C_SHARP),
    "cs": Language("c#", "c_sharp", _C_SHARP),
    "c": Language("c", "c", _C),
    "h cc cpp cxx hh hpp hxx": Language("c", "cpp", _CPP),
    "rb rake gemspec": Language("ruby", "ruby", _RUBY),
}
_BY_SUFFIX = {suffix: each for group, each in _SUFFIXES.items() for suffix in group.split()}


def suffix_of(path: str) -> str:
    """In lower case and without the dot; the whole name for a file such as `Makefile`."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


@functools.lru_cache(maxsize=8192)
def family_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else suffix_of(path)


@functools.cache
def grammar(language: Language) -> tree_sitter.Language:
    module = importlib.import_module(f"tree_sitter_{language.module}")
    return tree_sitter.Language(getattr(module, language.entry)())


@functools.cache
def symbol_query(language: Language) -> tree_sitter.Query:
    lines = filter(None, language.symbols.split("\n"))
    patterns = (line if "@symbol" in line else f"{line} @symbol" for line in lines)
    return tree_sitter.Query(grammar(language), "\n".join(patterns))
