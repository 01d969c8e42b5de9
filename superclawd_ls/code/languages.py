"""One record for each language that is parsed. To add one, write it and list it in LANGUAGES."""

import functools
import importlib
from typing import NamedTuple

import tree_sitter

Names = frozenset[str]

_NONE: Names = frozenset()


class Language(NamedTuple):
    """A tree-sitter grammar, and what its node types mean."""

    suffixes: Names
    family: str  # code can move between the files of one family
    module: str  # the grammar's package, after `tree_sitter_`
    symbols: str  # one query pattern on each line; `@symbol` is appended where it is missing
    entry: str = "language"  # the package's function that returns the grammar

    # Node types for code_tokens.py. Pins store the tokens, so an edit here can make anchors stale.
    comments: Names = _NONE
    empty_statements: Names = _NONE
    blocks: Names = _NONE  # each child is a statement
    groups: Names = _NONE  # an operator with its operands, or a tuple
    optional_parentheses: Names = _NONE  # their own parentheses are dropped
    optional_arguments: Names = _NONE  # `class A()` equals `class A`
    tuple_patterns: Names = _NONE  # with one member, they are no group
    member_lists: Names = _NONE  # `,` and `;` mean the same in them
    loop_headers: Names = _NONE  # `;` matters in them
    strings: Names = _NONE
    raw_strings: Names = _NONE  # strings without escapes
    joined_strings: Names = _NONE  # adjacent literals that make one string
    interpolations: Names = _NONE
    numbers: Names = _NONE  # compared by value
    free_text: Names = _NONE  # split into words
    markup: Names = _NONE  # a formatter may add `{" "}` to them
    quotable_keys: Names = _NONE  # `"a": 1` equals `a: 1`
    keeps_semicolons: bool = False  # a final `;` changes the meaning

    # Node types for symbols.py.
    wrappers: Names = _NONE  # parents that belong to a definition
    declarations: Names = _NONE  # parents that do, if they declare nothing else
    prefixes: Names = _NONE  # decorators and attributes that are a sibling
    prefixed: Names = _NONE  # the definitions that take such prefixes
    named_by_type: Names = _NONE  # the `type` field is their name
    named_by_variable: Names = _NONE  # a nested variable declaration names them
    with_receiver: Names = _NONE  # the receiver's type qualifies their name
    bare_declarators: Names = _NONE  # their inner declarator has no field name
    open_ended: Names = _NONE  # the parser adds trailing `#` lines to them


def _set(names: str) -> Names:
    return frozenset(names.split())


_PYTHON = Language(
    suffixes=_set("py pyi pyw"),
    family="python",
    module="python",
    symbols="""
        (function_definition)
        (class_definition)
        (module (expression_statement (assignment left: (identifier)) @symbol))
    """,
    comments=_set("comment line_continuation"),
    blocks=_set("block module"),
    groups=_set(
        """await binary_operator boolean_operator comparison_operator conditional_expression
        expression_list lambda named_expression not_operator pattern_list tuple tuple_pattern
        unary_operator yield"""
    ),
    optional_parentheses=_set(
        """generator_expression import_from_statement parenthesized_expression tuple
        tuple_pattern with_clause"""
    ),
    optional_arguments=_set("class_definition"),
    tuple_patterns=_set("tuple_pattern"),
    loop_headers=_set("for_statement"),
    strings=_set("concatenated_string string"),
    joined_strings=_set("concatenated_string"),
    interpolations=_set("interpolation"),
    numbers=_set("float integer"),
    wrappers=_set("decorated_definition"),
    prefixes=_set("decorator"),
    open_ended=_set("class_definition decorated_definition function_definition"),
)

_FUNCTION = "[(arrow_function) (function_expression) (generator_function) (class)]"
_ECMASCRIPT_SYMBOLS = f"""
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
_JAVASCRIPT = Language(
    suffixes=_set("js jsx mjs cjs"),
    family="ecmascript",
    module="javascript",
    symbols=_ECMASCRIPT_SYMBOLS + "(field_definition)",
    comments=_set("comment"),
    empty_statements=_set("empty_statement"),
    blocks=_set("class_body program statement_block"),
    groups=_set(
        """arrow_function assignment_expression augmented_assignment_expression await_expression
        binary_expression sequence_expression ternary_expression unary_expression
        update_expression yield_expression"""
    ),
    optional_parentheses=_set("formal_parameters parenthesized_expression"),
    optional_arguments=_set("new_expression"),
    loop_headers=_set("for_statement"),
    strings=_set("string template_string"),
    interpolations=_set("template_substitution"),
    numbers=_set("number"),
    free_text=_set("jsx_text"),
    markup=_set("jsx_element"),
    quotable_keys=_set("pair"),
    declarations=_set("lexical_declaration variable_declaration"),
    prefixes=_set("decorator"),
    prefixed=_set("class_declaration method_definition"),
)

_TYPESCRIPT = _JAVASCRIPT._replace(
    suffixes=_set("ts mts cts"),
    module="typescript",
    entry="language_typescript",
    symbols=f"""{_ECMASCRIPT_SYMBOLS}
        (public_field_definition)
        (abstract_class_declaration)
        (interface_declaration)
        (type_alias_declaration)
        (enum_declaration)
        (internal_module)
    """,
    blocks=_set("class_body interface_body module program statement_block"),
    groups=_set(
        """arrow_function as_expression assignment_expression augmented_assignment_expression
        await_expression binary_expression function_type satisfies_expression
        sequence_expression ternary_expression unary_expression update_expression
        yield_expression"""
    ),
    optional_parentheses=_set("formal_parameters parenthesized_expression parenthesized_type"),
    member_lists=_set("interface_body object_type"),
    markup=_NONE,
)

_TSX = _TYPESCRIPT._replace(
    suffixes=_set("tsx"),
    entry="language_tsx",
    markup=_set("jsx_element"),
)

_GO = Language(
    suffixes=_set("go"),
    family="go",
    module="go",
    symbols="""
        (function_declaration)
        (method_declaration)
        (type_spec)
        (source_file (const_declaration (const_spec) @symbol))
        (source_file (var_declaration (var_spec) @symbol))
    """,
    comments=_set("comment"),
    empty_statements=_set("empty_statement"),
    blocks=_set("block field_declaration_list source_file statement_list"),
    groups=_set("binary_expression expression_list function_type unary_expression"),
    optional_parentheses=_set("parenthesized_expression parenthesized_type"),
    loop_headers=_set("for_clause for_statement"),
    strings=_set("interpreted_string_literal raw_string_literal"),
    raw_strings=_set("raw_string_literal"),
    declarations=_set("const_declaration type_declaration var_declaration"),
    with_receiver=_set("method_declaration"),
)

_RUST = Language(
    suffixes=_set("rs"),
    family="rust",
    module="rust",
    symbols="""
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
    """,
    comments=_set("block_comment line_comment"),
    empty_statements=_set("empty_statement"),
    blocks=_set("block declaration_list field_declaration_list source_file"),
    groups=_set(
        """assignment_expression await_expression binary_expression function_type
        range_expression reference_expression tuple_pattern type_cast_expression
        unary_expression yield_expression"""
    ),
    optional_parentheses=_set("parenthesized_expression tuple_pattern"),
    tuple_patterns=_set("tuple_pattern"),
    strings=_set("raw_string_literal string_literal"),
    raw_strings=_set("raw_string_literal"),
    prefixes=_set("attribute_item"),
    prefixed=_set(
        """const_item enum_item function_item function_signature_item impl_item mod_item
        static_item struct_item trait_item type_item union_item"""
    ),
    named_by_type=_set("impl_item"),
    keeps_semicolons=True,
)

_JAVA = Language(
    suffixes=_set("java"),
    family="java",
    module="java",
    symbols="""
        (class_declaration)
        (interface_declaration)
        (enum_declaration)
        (record_declaration)
        (method_declaration)
        (constructor_declaration)
        (field_declaration)
    """,
    comments=_set("block_comment line_comment"),
    blocks=_set("block class_body constructor_body interface_body program"),
    groups=_set(
        """assignment_expression binary_expression cast_expression lambda_expression
        ternary_expression unary_expression update_expression"""
    ),
    optional_parentheses=_set("formal_parameters parenthesized_expression"),
    member_lists=_set("interface_body"),
    loop_headers=_set("for_statement"),
    strings=_set("string_literal"),
)

_C_SHARP = Language(
    suffixes=_set("cs"),
    family="c#",
    module="c_sharp",
    symbols="""
        (class_declaration)
        (interface_declaration)
        (enum_declaration)
        (record_declaration)
        (method_declaration)
        (constructor_declaration)
        (field_declaration)
        (struct_declaration)
        (property_declaration)
        (local_function_statement)
    """,
    comments=_set("comment"),
    empty_statements=_set("empty_statement"),
    blocks=_set("block compilation_unit declaration_list"),
    groups=_set(
        """as_expression assignment_expression await_expression binary_expression cast_expression
        conditional_expression lambda_expression prefix_unary_expression range_expression
        unary_expression"""
    ),
    optional_parentheses=_set("parenthesized_expression"),
    loop_headers=_set("for_statement"),
    strings=_set("raw_string_literal string_literal"),
    raw_strings=_set("raw_string_literal"),
    interpolations=_set("interpolation"),
    free_text=_set("preproc_arg"),
    declarations=_set("variable_declaration"),
    named_by_variable=_set("field_declaration"),
)

_C = Language(
    suffixes=_set("c"),
    family="c",
    module="c",
    symbols="""
        (function_definition)
        (struct_specifier name: (_) body: (_))
        (union_specifier name: (_) body: (_))
        (enum_specifier name: (_) body: (_))
        (type_definition)
        (preproc_function_def)
        (preproc_def value: (_))
    """,
    comments=_set("comment"),
    blocks=_set("compound_statement declaration_list field_declaration_list translation_unit"),
    groups=_set(
        """assignment_expression binary_expression cast_expression comma_expression
        conditional_expression pointer_expression unary_expression update_expression"""
    ),
    optional_parentheses=_set("parenthesized_expression"),
    loop_headers=_set("for_statement"),
    strings=_set("concatenated_string string_literal"),
    joined_strings=_set("concatenated_string"),
    free_text=_set("preproc_arg"),
    bare_declarators=_set("parenthesized_declarator"),
    open_ended=_set("function_definition"),
)

_CPP = _C._replace(
    suffixes=_set("h cc cpp cxx hh hpp hxx"),
    module="cpp",
    symbols=_C.symbols + "(class_specifier name: (_) body: (_))",
    groups=_set(
        """assignment_expression binary_expression cast_expression comma_expression
        conditional_expression lambda_expression pointer_expression unary_expression
        update_expression"""
    ),
    optional_arguments=_set("new_expression"),
    strings=_set("concatenated_string raw_string_literal string_literal"),
    raw_strings=_set("raw_string_literal"),
    wrappers=_set("template_declaration"),
    bare_declarators=_set("parenthesized_declarator reference_declarator"),
)

_RUBY = Language(
    suffixes=_set("rb rake gemspec"),
    family="ruby",
    module="ruby",
    symbols="""
        (method)
        (singleton_method)
        (class)
        (module)
        (assignment left: (constant))
    """,
    comments=_set("comment"),
    empty_statements=_set("empty_statement"),
    blocks=_set("block block_body body_statement do else module program then"),
    groups=_set("binary conditional lambda range unary yield"),
    optional_parentheses=_set("method_parameters parenthesized_statements"),
    strings=_set("string"),
    interpolations=_set("interpolation"),
    numbers=_set("float integer"),
    free_text=_set("heredoc_content"),
)

LANGUAGES = (_PYTHON, _JAVASCRIPT, _TYPESCRIPT, _TSX, _GO, _RUST, _JAVA, _C_SHARP, _C, _CPP, _RUBY)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def suffix_of(path: str) -> str:
    """Return the lower-case suffix without its dot, or the whole name if there is no dot."""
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
    lines = filter(str.strip, language.symbols.split("\n"))
    patterns = (line if "@symbol" in line else f"{line} @symbol" for line in lines)
    return tree_sitter.Query(grammar(language), "\n".join(patterns))
