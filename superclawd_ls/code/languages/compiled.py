"""The records of compiled languages."""

from superclawd_ls.code.languages.record import Language, names

GO = Language(
    suffixes=names("go"),
    family="go",
    module="go",
    symbols="""
        (function_declaration)
        (method_declaration)
        (type_spec)
        (source_file (const_declaration (const_spec) @symbol))
        (source_file (var_declaration (var_spec) @symbol))
    """,
    comments=names("comment"),
    empty_statements=names("empty_statement"),
    blocks=names("block field_declaration_list source_file statement_list"),
    groups=names("binary_expression expression_list function_type unary_expression"),
    optional_parentheses=names("parenthesized_expression parenthesized_type"),
    loop_headers=names("for_clause for_statement"),
    strings=names("interpreted_string_literal raw_string_literal"),
    raw_strings=names("raw_string_literal"),
    declarations=names("const_declaration type_declaration var_declaration"),
    with_receiver=names("method_declaration"),
)

RUST = Language(
    suffixes=names("rs"),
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
    comments=names("block_comment line_comment"),
    empty_statements=names("empty_statement"),
    blocks=names("block declaration_list field_declaration_list source_file"),
    groups=names(
        """assignment_expression await_expression binary_expression function_type
        range_expression reference_expression tuple_pattern type_cast_expression
        unary_expression yield_expression"""
    ),
    optional_parentheses=names("parenthesized_expression tuple_pattern"),
    tuple_patterns=names("tuple_pattern"),
    strings=names("raw_string_literal string_literal"),
    raw_strings=names("raw_string_literal"),
    prefixes=names("attribute_item"),
    prefixed=names(
        """const_item enum_item function_item function_signature_item impl_item mod_item
        static_item struct_item trait_item type_item union_item"""
    ),
    named_by_type=names("impl_item"),
    keeps_semicolons=True,
)

JAVA = Language(
    suffixes=names("java"),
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
    comments=names("block_comment line_comment"),
    blocks=names("block class_body constructor_body interface_body program"),
    groups=names(
        """assignment_expression binary_expression cast_expression lambda_expression
        ternary_expression unary_expression update_expression"""
    ),
    optional_parentheses=names("formal_parameters parenthesized_expression"),
    member_lists=names("interface_body"),
    loop_headers=names("for_statement"),
    strings=names("string_literal"),
)

C_SHARP = Language(
    suffixes=names("cs"),
    family="c#",
    module="c_sharp",
    has_directives=True,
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
    comments=names("comment"),
    empty_statements=names("empty_statement"),
    blocks=names("block compilation_unit declaration_list"),
    groups=names(
        """as_expression assignment_expression await_expression binary_expression cast_expression
        conditional_expression lambda_expression prefix_unary_expression range_expression
        unary_expression"""
    ),
    optional_parentheses=names("parenthesized_expression"),
    loop_headers=names("for_statement"),
    strings=names("raw_string_literal string_literal"),
    loose_strings=names("interpolated_string_expression verbatim_string_literal"),
    raw_strings=names("raw_string_literal"),
    interpolations=names("interpolation"),
    free_text=names("preproc_arg"),
    declarations=names("variable_declaration"),
    named_by_variable=names("field_declaration"),
)

C = Language(
    suffixes=names("c"),
    family="c",
    module="c",
    has_directives=True,
    symbols="""
        (function_definition)
        (struct_specifier name: (_) body: (_))
        (union_specifier name: (_) body: (_))
        (enum_specifier name: (_) body: (_))
        (type_definition)
        (preproc_function_def)
        (preproc_def value: (_))
    """,
    comments=names("comment"),
    blocks=names("compound_statement declaration_list field_declaration_list translation_unit"),
    groups=names(
        """assignment_expression binary_expression cast_expression comma_expression
        conditional_expression pointer_expression unary_expression update_expression"""
    ),
    optional_parentheses=names("parenthesized_expression"),
    loop_headers=names("for_statement"),
    strings=names("concatenated_string string_literal"),
    joined_strings=names("concatenated_string"),
    free_text=names("preproc_arg"),
    bare_declarators=names("parenthesized_declarator"),
    open_ended=names("function_definition"),
)

CPP = C._replace(
    suffixes=names("h cc cpp cxx hh hpp hxx"),
    module="cpp",
    symbols=C.symbols + "(class_specifier name: (_) body: (_))",
    groups=C.groups | {"lambda_expression"},
    optional_arguments=names("new_expression"),
    strings=names("concatenated_string raw_string_literal string_literal"),
    raw_strings=names("raw_string_literal"),
    wrappers=names("template_declaration"),
    bare_declarators=names("parenthesized_declarator reference_declarator"),
)

KOTLIN = Language(
    suffixes=names("kt kts"),
    family="kotlin",
    module="kotlin",
    reading=2,
    symbols="""
        (class_declaration)
        (object_declaration)
        (function_declaration)
        (secondary_constructor "constructor" @name)
        (type_alias type: (_) @name)
        (source_file (property_declaration (variable_declaration (identifier) @name)) @symbol)
        (class_body (property_declaration (variable_declaration (identifier) @name)) @symbol)
    """,
    comments=names("block_comment line_comment"),
    blocks=names("block class_body lambda_literal source_file"),
    groups=names(
        """as_expression binary_expression in_expression infix_expression is_expression
        range_expression unary_expression"""
    ),
    optional_parentheses=names("parenthesized_expression"),
    strings=names("string_literal"),
    interpolations=names("interpolation"),
    text_blocks=names("multiline_string_literal"),
    backticks_quote=True,
)

SWIFT = Language(
    suffixes=names("swift"),
    family="swift",
    module="swift",
    reading=2,
    symbols="""
        (class_declaration)
        (protocol_declaration)
        (function_declaration)
        (protocol_function_declaration)
        (init_declaration)
        (deinit_declaration "deinit" @name)
        (subscript_declaration "subscript" @name)
        (typealias_declaration)
        (source_file (property_declaration) @symbol)
        (class_body (property_declaration) @symbol)
        (enum_class_body (property_declaration) @symbol)
    """,
    comments=names("comment multiline_comment"),
    blocks=names("class_body enum_class_body protocol_body source_file statements"),
    groups=names(
        """additive_expression as_expression comparison_expression conjunction_expression
        disjunction_expression equality_expression infix_expression multiplicative_expression
        nil_coalescing_expression prefix_expression range_expression ternary_expression
        tuple_expression"""
    ),
    optional_parentheses=names("tuple_expression"),
    tuple_patterns=names("tuple_expression"),
    strings=names("line_string_literal raw_string_literal"),
    raw_strings=names("raw_string_literal"),
    interpolations=names("interpolated_expression"),
    text_blocks=names("multi_line_string_literal"),
    backticks_quote=True,
)
