import {
  to       = metastore_function.mask_card
  identity = { database = "shop", name = "mask_card" }
}
