hints_only:
  from: starter
  replace: {'["history"]': '["v", "u"]'}
wrong:
  only one of the two:
    replace: {'["u", "v"]': '["u", "source"]'}
  more than fits:
    replace: {'["u", "v"]': '["history", "u", "v"]'}
