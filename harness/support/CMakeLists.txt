atomcheck_module()
