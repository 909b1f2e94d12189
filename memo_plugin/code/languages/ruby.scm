(class name: (constant) @name) @definition.class
(class name: (scope_resolution scope: (_)? @prefix name: (_) @name)) @definition.class
(module name: (constant) @name) @definition.class
(module name: (scope_resolution scope: (_)? @prefix name: (_) @name)) @definition.class
(class name: [(constant) @name (scope_resolution name: (_) @name)] superclass: (superclass (_) @bases))
((call !receiver method: (identifier) @_mixes arguments: (_ [(constant) (scope_resolution)] @conforms))
 (#any-of? @_mixes "include" "extend" "prepend"))
((call receiver: [(constant) (scope_resolution)] @subject method: (identifier) @_mixes
   arguments: (_ [(constant) (scope_resolution)] @conforms))
 (#any-of? @_mixes "include" "extend" "prepend"))

; A method is called without brackets, as a property is elsewhere.
(method name: [(identifier) @name (constant) @name (setter (identifier) @name)] @mark.property) @definition.function
(singleton_method name: [(identifier) @name (constant) @name (setter (identifier) @name)] @mark.property)
  @definition.function
(singleton_method object: (constant) @owner name: (identifier) @name)
(alias name: (identifier) @name) @definition.field
((call !receiver method: (identifier) @_defines arguments: (_ (simple_symbol) @name @definition.field))
 (#any-of? @_defines "attr" "attr_reader" "attr_writer" "attr_accessor"))
((call !receiver method: (identifier) @_defines arguments: (_ . (simple_symbol) @name)) @definition.field
 (#any-of? @_defines "define_method" "alias_method"))
(assignment left: (constant) @name right: (_) @value) @definition.variable
(assignment left: (instance_variable) @name right: (_) @value) @definition.field
(operator_assignment left: (instance_variable) @name "||=" right: (_) @value) @definition.field
(left_assignment_list (instance_variable) @name @definition.field)
(method body: (body_statement (_) @return .))
(singleton_method body: (body_statement (_) @return .))
(return (argument_list) @return)

(method_parameters (identifier) @parameter)
(block_parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(destructured_parameter (identifier) @parameter)
(optional_parameter name: (_) @parameter)
(keyword_parameter name: (_) @parameter)
(splat_parameter name: (_) @parameter)
(hash_splat_parameter name: (_) @parameter)
(block_parameter name: (_) @parameter)
(assignment left: (identifier) @local @assigned right: (_) @value)
(operator_assignment left: (identifier) @local @assigned right: (_) @value)
(left_assignment_list (identifier) @local @assigned)
(exception_variable (identifier) @local)
(for pattern: (identifier) @local)

(method name: (operator)) @scope
(singleton_method name: (operator)) @scope
[(block) (do_block) (lambda)] @scope.open
((call !receiver method: (identifier) @_loads arguments: (_ (string))) @import
 (#any-of? @_loads "require" "require_relative" "load" "autoload"))
(call receiver: (_) @receiver method: (_) @member)
(scope_resolution scope: (_) @receiver name: (_) @member)
(pair key: (hash_key_symbol) @label value: (_))
[(string_content) (heredoc_content) (simple_symbol)] @string
(comment) @comment
[(if) (elsif) (unless) (while) (until) (for) (when) (in_clause) (rescue) (conditional) (if_modifier)
 (unless_modifier) (while_modifier) (until_modifier) "&&" "||" "and" "or"] @branch
