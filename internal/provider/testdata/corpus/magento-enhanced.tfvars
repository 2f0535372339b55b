magento_admin_email = "admin@example.com"
