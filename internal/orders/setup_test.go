package orders_test

import "github.com/holdfast/holdfast/internal/platform/config"

type table = config.Table
