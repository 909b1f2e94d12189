(impl_item
  type: [(type_identifier) @owner (generic_type type: (type_identifier) @owner)
         (scoped_type_identifier name: (_) @owner)]
  body: (_ (function_item name: (_) @name)))
(function_item name: (_) @name return_type: (_)? @type) @definition.function
(function_signature_item name: (_) @name return_type: (_)? @type) @definition.function
(macro_definition name: (_) @name) @definition.function
(struct_item name: (_) @name) @definition.class
(enum_item name: (_) @name) @definition.class
(union_item name: (_) @name) @definition.class
(trait_item name: (_) @name) @definition.interface
(mod_item name: (_) @name body: (_)) @definition.namespace
(type_item name: (_) @name type: (_) @type) @definition.type
(const_item name: (_) @name type: (_) @type) @definition.variable
(static_item name: (_) @name type: (_) @type) @definition.variable
(field_declaration name: (_) @name type: (_) @type) @definition.field
(enum_variant name: (_) @name) @definition.field
(function_item (visibility_modifier) @mark.exported name: (_) @name)
(struct_item (visibility_modifier) @mark.exported name: (_) @name)
(enum_item (visibility_modifier) @mark.exported name: (_) @name)
(trait_item (visibility_modifier) @mark.exported name: (_) @name)

(parameter pattern: (identifier) @parameter type: (_) @type)
(closure_parameters (identifier) @parameter)
(let_declaration pattern: (identifier) @local type: (_)? @type value: (_)? @value)
(for_expression pattern: (identifier) @local value: (_) @element)

[(block) (closure_expression) (for_expression) (impl_item)] @scope
(use_declaration) @import
(mod_item !body) @import
[(field_expression) (scoped_identifier) (scoped_type_identifier)] @access
(field_initializer field: (_) @key)
(string_content) @string
[(line_comment) (block_comment)] @comment
[(if_expression) (while_expression) (for_expression) (match_arm) (try_expression) "&&" "||"] @branch
(impl_item trait: (_) @conforms type: (_) @subject)
(trait_item name: (_) @name bounds: (_) @bases)
