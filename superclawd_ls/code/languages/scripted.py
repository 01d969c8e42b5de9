"""The records of scripting languages."""

import re

from superclawd_ls.code.languages.masks import blanked
from superclawd_ls.code.languages.record import Language, names

PYTHON = Language(
    suffixes=names("py pyi pyw"),
    family="python",
    module="python",
    symbols="""
        (function_definition)
        (class_definition)
        (module (expression_statement (assignment left: (identifier)) @symbol))
    """,
    comments=names("comment line_continuation"),
    blocks=names("block module"),
    groups=names(
        """await binary_operator boolean_operator comparison_operator conditional_expression
        expression_list lambda named_expression not_operator pattern_list tuple tuple_pattern
        unary_operator yield"""
    ),
    optional_parentheses=names(
        """generator_expression import_from_statement parenthesized_expression tuple
        tuple_pattern with_clause"""
    ),
    optional_arguments=names("class_definition"),
    tuple_patterns=names("tuple_pattern"),
    loop_headers=names("for_statement"),
    strings=names("concatenated_string string"),
    joined_strings=names("concatenated_string"),
    interpolations=names("interpolation"),
    numbers=names("float integer"),
    annotations=names("-> ellipsis type type_parameter"),
    wrappers=names("decorated_definition"),
    prefixes=names("decorator"),
    open_ended=names("class_definition decorated_definition function_definition"),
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
JAVASCRIPT = Language(
    suffixes=names("js jsx mjs cjs"),
    family="ecmascript",
    module="javascript",
    symbols=_ECMASCRIPT_SYMBOLS + "(field_definition)",
    comments=names("comment"),
    empty_statements=names("empty_statement"),
    blocks=names("class_body program statement_block"),
    groups=names(
        """arrow_function assignment_expression augmented_assignment_expression await_expression
        binary_expression sequence_expression ternary_expression unary_expression
        update_expression yield_expression"""
    ),
    optional_parentheses=names("formal_parameters parenthesized_expression"),
    optional_arguments=names("new_expression"),
    loop_headers=names("for_statement"),
    strings=names("string template_string"),
    interpolations=names("template_substitution"),
    numbers=names("number"),
    free_text=names("jsx_text"),
    markup=names("jsx_element"),
    quotable_keys=names("pair"),
    declarations=names("lexical_declaration variable_declaration"),
    prefixes=names("decorator"),
    prefixed=names("class_declaration method_definition"),
)

TYPESCRIPT = JAVASCRIPT._replace(
    suffixes=names("ts mts cts"),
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
    blocks=names("class_body interface_body module program statement_block"),
    groups=names(
        """arrow_function as_expression assignment_expression augmented_assignment_expression
        await_expression binary_expression function_type satisfies_expression
        sequence_expression ternary_expression unary_expression update_expression
        yield_expression"""
    ),
    optional_parentheses=names("formal_parameters parenthesized_expression parenthesized_type"),
    member_lists=names("interface_body object_type"),
    markup=frozenset(),
    annotations=names("type_annotation type_arguments type_parameters"),
)

TSX = TYPESCRIPT._replace(
    suffixes=names("tsx"),
    entry="language_tsx",
    markup=names("jsx_element"),
)

# A tag at the start of a line, whose attributes may hold `>`, up to the end tag or of the file.
_SCRIPT = rb"""(?ms)^[ \t]*+<script\b(?:"[^"\n]*+"|'[^'\n]*+'|[^<>])*+>(.*?)(?=</script|\Z)"""


def _only_scripts(component: bytes) -> bytes:
    masked = bytearray(blanked(component))
    for script in re.finditer(_SCRIPT, component):
        masked[script.start(1) : script.end(1)] = script[1]
    return bytes(masked)


COMPONENT = TYPESCRIPT._replace(
    suffixes=names("svelte vue"), reading=2, mask=_only_scripts, is_embedded=True
)

RUBY = Language(
    suffixes=names("rb rake gemspec"),
    family="ruby",
    module="ruby",
    symbols="""
        (method)
        (singleton_method)
        (class)
        (module)
        (assignment left: (constant))
    """,
    comments=names("comment"),
    empty_statements=names("empty_statement"),
    blocks=names("block block_body body_statement do else module program then"),
    groups=names("binary conditional lambda range unary yield"),
    optional_parentheses=names("method_parameters parenthesized_statements"),
    strings=names("string"),
    interpolations=names("interpolation"),
    numbers=names("float integer"),
    free_text=names("heredoc_content"),
    loose_strings=names("heredoc_body"),
)

PHP = Language(
    suffixes=names("php phtml"),
    family="php",
    module="php",
    entry="language_php",
    reading=2,
    symbols="""
        (function_definition)
        (method_declaration)
        (class_declaration)
        (interface_declaration)
        (trait_declaration)
        (enum_declaration)
        (const_declaration (const_element . (name) @name))
        (property_declaration (property_element name: (variable_name (name) @name)))
    """,
    comments=names("comment"),
    empty_statements=names("empty_statement"),
    blocks=names("compound_statement declaration_list enum_declaration_list program"),
    groups=names(
        """arrow_function assignment_expression augmented_assignment_expression binary_expression
        cast_expression clone_expression conditional_expression unary_op_expression
        update_expression yield_expression"""
    ),
    optional_parentheses=names("parenthesized_expression"),
    optional_arguments=names("object_creation_expression"),
    loop_headers=names("for_statement"),
    strings=names("encapsed_string string"),
    quoting_strings=names("string"),
    interpolations=names(
        """dynamic_variable_name function_call_expression member_access_expression
        member_call_expression nullsafe_member_access_expression nullsafe_member_call_expression
        subscript_expression variable_name"""
    ),
    free_text=names("text"),
    text_blocks=names("heredoc nowdoc"),
)

_LUA_FUNCTION = "(expression_list . value: (function_definition) .)"
LUA = Language(
    suffixes=names("lua"),
    family="lua",
    module="lua",
    reading=2,
    symbols=f"""
        (function_declaration)
        (field name: (identifier) value: (function_definition))
        (assignment_statement (variable_list . name: (_) @name) {_LUA_FUNCTION})
        (chunk (assignment_statement (variable_list . name: (_) @name)) @symbol)
        (chunk (variable_declaration (assignment_statement (variable_list . (_) @name)) @symbol))
    """,
    comments=names("comment"),
    empty_statements=names("empty_statement"),
    blocks=names("block chunk"),
    groups=names("binary_expression unary_expression"),
    # No parentheses are listed, as those around a call cut its results down to one.
    bare_arguments=names("string table_constructor"),
    strings=names("string"),
    wrappers=names("variable_declaration"),
    colon_qualifies=True,
)

BASH = Language(
    suffixes=names("sh bash"),
    family="shell",
    module="bash",
    reading=2,
    symbols="""
        (function_definition)
    """,
    comments=names("comment"),
    blocks=names(
        """case_item command_substitution compound_statement do_group elif_clause else_clause
        if_statement process_substitution program subshell while_statement"""
    ),
    loop_headers=names("c_style_for_statement"),
    strings=names("raw_string string"),
    raw_strings=names("raw_string"),
    quoting_strings=names("string"),
    interpolations=names("arithmetic_expansion command_substitution expansion simple_expansion"),
    bare_words=names("ansi_c_string file_descriptor number word"),
    text_blocks=names("heredoc_body"),
    joined_words=names("concatenation variable_assignment"),
)
